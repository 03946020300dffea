#include "core/engine/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <ranges>

#include "core/base/errors.h"
#include "core/base/platform.h"
#include "core/device/cpu/cpu_backend.h"
#include "core/device/gpu_module.h"
#include "core/engine/gpu_choice.h"

namespace limpid {
namespace {

struct CudaFiles {
  std::filesystem::path module;
  std::filesystem::path cufft;
};

CudaFiles& cudaFiles() {
  static CudaFiles files{(programFolder() / LIMPID_CUDA_MODULE).lexically_normal()};
  return files;
}

FindGpus* loadGpuModule() {
  const auto& [module, cufft] = cudaFiles();
  if (!std::filesystem::exists(module)) {
    throw Error("This copy of Limpid has no CUDA module.");
  }
  try {
    if (!cufft.empty()) {
      loadSymbol(cufft, "cufftCreate");
    }
    return reinterpret_cast<FindGpus*>(loadSymbol(module, kFindGpusSymbol));
  } catch (const Error& error) {
    throw Error(fmt::format(
        "The CUDA module, or the cuFFT library that it needs, does not load ({}).", error.what()));
  }
}

bool namesOneGpu(std::string_view name) {
  constexpr std::string_view kPrefix = "cuda:";
  return name.starts_with(kPrefix) && name.size() > kPrefix.size() &&
         name.find_first_not_of("0123456789", kPrefix.size()) == name.npos;
}

std::vector<std::string> listedDevices(std::string_view names) {
  std::vector<std::string> list;
  for (const auto name : std::views::split(names, ',')) {
    list.emplace_back(name.begin(), name.end());
  }
  return list;
}

Error noUsableGpu(const std::string& why) {
  return Error(fmt::format("No GPU can be used. {} The device \"cpu\" works without one.", why));
}

bool leavesChoiceOfGpus(std::string_view names) {
  return names == "auto" || names == "cuda";
}

Devices openFreeGpus(std::string_view names, bool firstOnly) {
  // Our own job fills its GPU, which must not make its later steps go to another.
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<const Backend>> inUse;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<const Backend>& first = inUse[std::string(names)];
  if (const std::shared_ptr<const Backend> backend = first.lock(); backend && firstOnly) {
    return {{backend}};
  }
  const bool gpuRequired = names == "cuda";
  Devices chosen = chooseGpus(findDevices(), {.firstOnly = firstOnly, .anyRoom = gpuRequired});
  if (gpuRequired && chosen.backends.front()->id() == "cpu") {
    throw noUsableGpu(chosen.whyNoGpu + chosen.passedOver);
  }
  first = chosen.backends.front();
  return chosen;
}

}  // namespace

void useCudaFiles(const std::filesystem::path& module, const std::filesystem::path& cufft) {
  cudaFiles() = {module, cufft};
}

Devices findDevices() {
  Devices devices;
  try {
    loadGpuModule()(devices.backends);
  } catch (const Error& error) {
    devices.whyNoGpu = error.what();
  }
  devices.backends.push_back(makeCpuBackend());
  return devices;
}

void checkDeviceNames(std::string_view names) {
  const std::vector<std::string> list = listedDevices(names);
  if (!leavesChoiceOfGpus(names) &&
      (list.empty() || (std::ranges::count(list, "cpu") < std::ssize(list) &&
                        !std::ranges::all_of(list, namesOneGpu)))) {
    throw UsageError(fmt::format(
        "device must be auto, cpu, cuda, cuda:N or a list such as cuda:0,cuda:2, not \"{}\".",
        names));
  }
}

bool mayShareDevice(std::string_view names, std::string_view others) {
  const std::vector<std::string> own = listedDevices(names);
  return leavesChoiceOfGpus(names) || leavesChoiceOfGpus(others) ||
         std::ranges::find_first_of(own, listedDevices(others)) != own.end();
}

Devices openDevices(std::string_view names) {
  checkDeviceNames(names);
  if (names.starts_with("cpu")) {
    return {{listedDevices(names).size(), makeCpuBackend()}};
  }
  if (leavesChoiceOfGpus(names)) {
    return openFreeGpus(names, false);
  }
  const Devices found = findDevices();
  if (!found.whyNoGpu.empty()) {
    throw noUsableGpu(found.whyNoGpu);
  }
  Devices chosen;
  for (const std::string& name : listedDevices(names)) {
    const auto gpu = std::ranges::find(found.backends, name, &Backend::id);
    if (gpu == found.backends.end()) {
      throw Error(fmt::format("There is no {}. \"limpid devices\" lists the GPUs.", name));
    }
    chosen.backends.push_back(*gpu);
  }
  return chosen;
}

Devices openFirstDevice(std::string_view names) {
  return leavesChoiceOfGpus(names) ? openFreeGpus(names, true) : openDevices(names);
}

std::shared_ptr<const Backend> openDevice(std::string_view name) {
  return openFirstDevice(name).backends.front();
}

}  // namespace limpid
