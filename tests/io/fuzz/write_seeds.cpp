// Writes a small file of every kind into the present folder, for file_fuzzer to start from.

#include "tests/io/format_files.h"

int main() {
  for (int index = 0; const std::string& file : limpid::test::filesOfEveryKind()) {
    limpid::test::writeBytes("seed-" + std::to_string(index++), file);
  }
}
