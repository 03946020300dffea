#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>

#include "core/io/stack_file.h"

namespace limpid::test {

/// Writes the volumes as the channels of one time point, and returns `path`.
inline std::filesystem::path writeChannels(
    const std::filesystem::path& path,
    std::initializer_list<std::reference_wrapper<const Volume>> channels,
    const VoxelSize& voxelSize = {0.1, 0.1, 0.3}) {
  const Volume& first = *channels.begin();
  const auto sink = createStack(path,
                                {.extent = first.extent(),
                                 .channels = std::ssize(channels),
                                 .type = first.type(),
                                 .voxelSize = voxelSize},
                                IfExists::Replace);
  for (std::int64_t channel = 0; const Volume& volume : channels) {
    sink->write({.channel = channel++}, {}, volume);
  }
  sink->finish("");
  return path;
}

inline std::filesystem::path writeVolume(const std::filesystem::path& path, const Volume& volume,
                                         const VoxelSize& voxelSize = {0.1, 0.1, 0.3}) {
  return writeChannels(path, {volume}, voxelSize);
}

inline Volume readChannel(const std::filesystem::path& path, std::int64_t channel = 0) {
  const auto source = openStack(path);
  return readVolume(*source, {.channel = channel}, wholeBox(source->info().extent));
}

}  // namespace limpid::test
