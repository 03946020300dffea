#pragma once

// Tiny stores, written out by hand.

#include <fmt/format.h>

#include "tests/support/files.h"

namespace limpid::test {

inline void put(const std::filesystem::path& path, std::string_view bytes) {
  std::filesystem::create_directories(path.parent_path());
  writeBytes(path, bytes);
}

/// Later keys replace earlier ones, so `changes` may have any.
inline std::string arrayJson(std::string_view changes = R"("filters": null)") {
  return fmt::format(R"({{"zarr_format": 2, "shape": [2, 2, 3], "chunks": [1, 2, 2], "order": "C",
                          "dtype": "|u1", "compressor": null, "fill_value": 46, {}}})",
                     changes);
}

/// The planes "abc", "def" and "ghi", "jkl", as bytes.
inline void putArray(const std::filesystem::path& folder, char separator = '.',
                     const std::string& json = arrayJson()) {
  put(folder / ".zarray", json);
  for (const auto& [key, bytes] : {std::pair<std::string, const char*>{"0.0.0", "abde"},
                                   {"0.0.1", "c?f?"},
                                   {"1.0.0", "ghjk"},
                                   {"1.0.1", "i?l?"}}) {
    std::string name = key;
    std::ranges::replace(name, '.', separator);
    put(folder / name, bytes);
  }
}

inline void putImage(const std::filesystem::path& folder, char separator = '.',
                     std::string_view path = "0") {
  put(folder / ".zgroup", R"({"zarr_format": 2})");
  put(folder / ".zattrs", fmt::format(R"({{"multiscales": [{{
    "axes": [{{"name": "z", "unit": "micrometer"}}, {{"name": "y", "unit": "nanometer"}},
             {{"name": "x", "unit": "nanometer"}}],
    "coordinateTransformations": [{{"type": "scale", "scale": [2, 1, 1]}}],
    "datasets": [{{"path": "{}", "coordinateTransformations": [
      {{"type": "scale", "scale": [0.25, 200, 100]}},
      {{"type": "translation", "translation": [3, -1000, 0]}}]}}]}}],
    "omero": {{"channels": [{{"label": "GFP", "color": "00FF80"}}]}}}})",
                                      path));
  putArray(folder / "0", separator);
}

/// Three voxels wide and then two. Neither level has a scale of its own.
inline void putTwoLevels(const std::filesystem::path& folder,
                         std::string_view transformations = "[]") {
  put(folder / ".zattrs", fmt::format(R"({{"multiscales": [{{
    "axes": [{{"name": "z"}}, {{"name": "y"}}, {{"name": "x", "unit": "micrometer"}}],
    "coordinateTransformations": {}, "datasets": [{{"path": "0"}}, {{"path": "1"}}]}}]}})",
                                      transformations));
  putArray(folder / "0");
  putArray(folder / "1", '.', arrayJson(R"("shape": [2, 1, 2])"));
}

}  // namespace limpid::test
