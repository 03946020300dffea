#pragma once

#include <string>
#include <string_view>

namespace limpid {

/// For a remedy in a message: how the user reaches the setting with this key. Unless the front end
/// has said otherwise, that is by its flag.
std::string controlFor(std::string_view key);

/// For a remedy that takes a command in one front end, and something else in the other.
std::string_view remedyFor(std::string_view commandLine, std::string_view window);

/// For a PSF file that states none, or a wrong one.
inline std::string_view howToStateVoxelSize() {
  return remedyFor("limpid filter FILE --kernel-x 1 --voxel-size X,Y,Z -o COPY.tif",
                   "set it in Fiji's Image > Properties, and save a copy.");
}

/// Once, before any work starts.
void nameControlsWith(std::string (*name)(std::string_view key));

}  // namespace limpid
