#include "core/job/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/base/errors.h"
#include "core/base/platform.h"
#include "core/cpu/cpu_backend.h"
#include "core/solve/gpu_module.h"

namespace limpid {
namespace {

FindGpus* loadGpuModule() {
  const std::filesystem::path module = (programFolder() / LIMPID_CUDA_MODULE).lexically_normal();
  if (!std::filesystem::exists(module)) {
    throw Error("This copy of Limpid has no CUDA module.");
  }
  try {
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

}  // namespace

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
  if (names != "auto" && names != "cuda" &&
      (list.empty() || (std::ranges::count(list, "cpu") < std::ssize(list) &&
                        !std::ranges::all_of(list, namesOneGpu)))) {
    throw UsageError(fmt::format(
        "device must be auto, cpu, cuda, cuda:N or a list such as cuda:0,cuda:2, not \"{}\".",
        names));
  }
}

Devices openDevices(std::string_view names) {
  checkDeviceNames(names);
  if (names.starts_with("cpu")) {
    return {{listedDevices(names).size(), makeCpuBackend()}};
  }
  Devices found = findDevices();
  if (!found.whyNoGpu.empty()) {
    if (names != "auto") {
      throw Error(fmt::format("No GPU can be used. {} The device \"cpu\" works without one.",
                              found.whyNoGpu));
    }
    return found;
  }
  found.backends.pop_back();
  if (names == "auto" || names == "cuda") {
    return found;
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

std::shared_ptr<const Backend> openDevice(std::string_view name) {
  return openDevices(name).backends.front();
}

}  // namespace limpid
