#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/device/backend.h"

namespace limpid {

struct Devices {
  std::vector<std::shared_ptr<const Backend>> backends;  ///< The GPUs, then the CPU.
  std::string whyNoGpu;                                  ///< In plain words; empty if there is one.
  std::string passedOver;  ///< Sentences on the GPUs that were busy or nearly full.
};

/// For a front end that is not a program with its CUDA module beside it. Once, before any work
/// starts. Without `cufft`, the system finds that library.
void useCudaFiles(const std::filesystem::path& module, const std::filesystem::path& cufft);

/// Starts the GPU driver, which can take a second.
Devices findDevices();

/// Throws UsageError unless openDevices() would understand `names`.
void checkDeviceNames(std::string_view names);

/// Whether openDevices() could give the same device for both.
bool mayShareDevice(std::string_view names, std::string_view others);

/// `names` is "auto" or "cuda" for every GPU that is not busy or nearly full, "cpu", "cuda:N", or a
/// list of the last two with commas between, which may repeat a device. Only "auto" falls back to
/// the CPU.
Devices openDevices(std::string_view names);

/// The same, if only the first of those is wanted.
Devices openFirstDevice(std::string_view names);

/// That first one.
std::shared_ptr<const Backend> openDevice(std::string_view name);

}  // namespace limpid
