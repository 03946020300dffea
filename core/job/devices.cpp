#include "core/job/devices.h"

#include <fmt/format.h>

#include <algorithm>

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

bool namesAGpu(std::string_view name) {
  constexpr std::string_view kPrefix = "cuda:";
  return name == "cuda" || (name.starts_with(kPrefix) && name.size() > kPrefix.size() &&
                            name.find_first_not_of("0123456789", kPrefix.size()) == name.npos);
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

std::shared_ptr<const Backend> openDevice(std::string_view name) {
  if (name == "cpu") {
    return makeCpuBackend();
  }
  if (name != "auto" && !namesAGpu(name)) {
    throw UsageError(fmt::format("device must be auto, cpu, cuda or cuda:N, not \"{}\".", name));
  }
  const Devices devices = findDevices();
  if (name == "auto" || (name == "cuda" && devices.whyNoGpu.empty())) {
    return devices.backends.front();
  }
  const auto found = std::ranges::find(devices.backends, name, &Backend::id);
  if (found == devices.backends.end()) {
    throw Error(devices.whyNoGpu.empty()
                    ? fmt::format("There is no {}. \"limpid devices\" lists the GPUs.", name)
                    : fmt::format("No GPU can be used. {} The device \"cpu\" works without one.",
                                  devices.whyNoGpu));
  }
  return *found;
}

}  // namespace limpid
