#include "core/base/platform_system.h"

#include <fmt/format.h>

#ifdef _WIN32

#include <windows.h>

#include "core/base/platform.h"

namespace limpid {

std::string operatingSystemName() {
  // GetVersionEx gives no later version than the program's manifest names.
  using Ask = LONG WINAPI(OSVERSIONINFOW*);
  OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof(OSVERSIONINFOW)};
  reinterpret_cast<Ask*>(loadSymbol("ntdll.dll", "RtlGetVersion"))(&version);
  return fmt::format("Windows, build {}", version.dwBuildNumber);
}

}  // namespace limpid

#else

#include <sys/utsname.h>

#include <fstream>
#include <iomanip>
#include <sstream>

namespace limpid {

std::string operatingSystemName() {
  constexpr std::string_view kKey = "PRETTY_NAME=";
  std::string distribution = "An unnamed distribution";
  std::ifstream release("/etc/os-release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(kKey)) {
      std::istringstream(line.substr(kKey.size())) >> std::quoted(distribution);
    }
  }
  utsname kernel{};
  uname(&kernel);
  return fmt::format("{}, {} {}", distribution, kernel.sysname, kernel.release);
}

}  // namespace limpid

#endif
