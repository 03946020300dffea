#include "core/base/platform_console.h"

#ifdef _WIN32
#include <windows.h>

#include <cstdlib>
#endif

namespace limpid {

void showTextAsUtf8() {
#ifdef _WIN32
  static const UINT kEarlier = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(kEarlier); });
#endif
}

}  // namespace limpid
