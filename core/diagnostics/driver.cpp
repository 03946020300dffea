#include "core/diagnostics/driver.h"

#include <array>

#include "core/base/errors.h"
#include "core/base/platform.h"

namespace limpid {
namespace {

#ifdef _WIN32
constexpr const char* kCudaLibrary = "nvcuda.dll";
constexpr const char* kManagementLibrary = "nvml.dll";
#else
constexpr const char* kCudaLibrary = "libcuda.so.1";
constexpr const char* kManagementLibrary = "libnvidia-ml.so.1";
#endif

// From cuda.h, which a build without CUDA does not have.
constexpr int kStubLibrary = 34;
constexpr int kMajorCapability = 75;
constexpr int kMinorCapability = 76;

/// Gives the function's status, which is 0 for success. Throws Error if there is no such function.
template <class... Arguments>
int callDriver(const char* library, const char* function, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(loadSymbol(library, function))(arguments...);
}

std::string driverVersion() {
  std::array<char, 80> version{};
  try {
    if (callDriver(kManagementLibrary, "nvmlInit_v2") == 0) {
      callDriver(kManagementLibrary, "nvmlSystemGetDriverVersion", version.data(),
                 static_cast<unsigned>(version.size()));
      callDriver(kManagementLibrary, "nvmlShutdown");
    }
  } catch (const Error&) {
    return {};  // Containers often leave this library out.
  }
  return version.data();
}

Driver::Card describeCard(int ordinal) {
  int device = 0;
  int major = 0;
  int minor = 0;
  std::array<char, 256> name{};
  callDriver(kCudaLibrary, "cuDeviceGet", &device, ordinal);
  callDriver(kCudaLibrary, "cuDeviceGetName", name.data(), static_cast<int>(name.size()), device);
  callDriver(kCudaLibrary, "cuDeviceGetAttribute", &major, kMajorCapability, device);
  callDriver(kCudaLibrary, "cuDeviceGetAttribute", &minor, kMinorCapability, device);
  return {name.data(), 10 * major + minor};
}

}  // namespace

std::optional<Driver> askDriver() {
  Driver driver;
  try {
    driver.startError = callDriver(kCudaLibrary, "cuInit", 0U);
  } catch (const Error&) {
    return std::nullopt;
  }
  if (driver.startError == kStubLibrary) {
    return std::nullopt;
  }
  callDriver(kCudaLibrary, "cuDriverGetVersion", &driver.cuda);
  driver.version = driverVersion();
  int count = 0;
  if (driver.startError == 0 && callDriver(kCudaLibrary, "cuDeviceGetCount", &count) == 0) {
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      driver.cards.push_back(describeCard(ordinal));
    }
  }
  return driver;
}

}  // namespace limpid
