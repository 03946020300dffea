#include "tests/support/shared_files.h"

#include <cstdlib>

namespace limpid::test {

std::filesystem::path sharedFolder() {
  const char* chosen = std::getenv("LIMPID_SHARED");
  return chosen != nullptr ? chosen : LIMPID_SHARED_FOLDER;
}

}  // namespace limpid::test
