#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/solve/backend.h"

namespace limpid {

struct Devices {
  std::vector<std::shared_ptr<const Backend>> backends;  ///< The GPUs, then the CPU.
  std::string whyNoGpu;                                  ///< In plain words; empty if there is one.
};

/// Starts the GPU driver, which can take a second.
Devices findDevices();

/// `name` is "auto", "cpu", "cuda" or "cuda:N". Only "auto" falls back to the CPU.
std::shared_ptr<const Backend> openDevice(std::string_view name);

}  // namespace limpid
