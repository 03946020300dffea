#pragma once

// What tests must do differently on Windows.

#include <QTest>
#include <string>

#ifdef Q_OS_WIN
#define SKIP_ON_WINDOWS(reason) QSKIP(reason)
#else
#define SKIP_ON_WINDOWS(reason) static_cast<void>(reason)
#endif

namespace limpid::test {

/// `name`, less what this system does not allow in the name of a file.
inline std::string allowedName(std::string name) {
#ifdef Q_OS_WIN
  std::erase_if(name, [](char letter) { return QByteArrayView("<>\"|?*:").contains(letter); });
#endif
  return name;
}

}  // namespace limpid::test
