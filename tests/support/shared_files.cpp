#include "tests/support/shared_files.h"

#include <QString>

namespace limpid::test {

std::filesystem::path sharedFolder() {
  return qEnvironmentVariable("LIMPID_SHARED", LIMPID_SHARED_FOLDER).toStdU16String();
}

}  // namespace limpid::test
