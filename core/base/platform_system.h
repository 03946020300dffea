#pragma once

#include <string>

namespace limpid {

/// For a bug report: "Debian GNU/Linux 12 (bookworm), Linux 6.1.0", "Windows, build 22631".
std::string operatingSystemName();

}  // namespace limpid
