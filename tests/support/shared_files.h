#pragma once

#include <filesystem>

namespace limpid::test {

/// The folder of public microscope files beside the checkout, or $LIMPID_SHARED. It may be absent.
std::filesystem::path sharedFolder();

}  // namespace limpid::test
