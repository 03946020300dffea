#include "core/job/frame_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/io/stack_file.h"

namespace limpid {
namespace {

std::shared_ptr<const PreparedPsf> loadPsf(const Source& file, std::int64_t channel,
                                           const std::filesystem::path& path, const Recipe& recipe,
                                           const StackInfo& stack) {
  const Volume psf = readVolume(file, {.channel = channel}, wholeBox(file.info().extent));
  try {
    return std::make_shared<PreparedPsf>(
        recipe.psfAsIs ? normalisePsf(psf)
                       : preparePsf(psf, stack.extent, voxelSizeFor(recipe, stack.voxelSize)));
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", quotePath(path), error.what()));
  }
}

/// The lowest of the first, middle and last time points. `voxels` are those of `frame`.
Background estimateOverTime(const Source& source, Frame frame, const Volume& voxels,
                            std::stop_token stop) {
  const std::int64_t last = source.info().timePoints - 1;
  std::vector<Background> found;
  for (const std::int64_t time : std::set<std::int64_t>{0, last / 2, last}) {
    const auto read = [&] {
      return readVolume(source, {time, frame.channel}, wholeBox(voxels.extent()), stop);
    };
    found.push_back(time == frame.time ? estimateBackground(voxels, stop)
                                       : estimateBackground(read(), stop));
  }
  // An acquisition that was stopped early ends in blank frames, which say nothing.
  return std::ranges::min(found, {},
                          [](Background each) { return std::pair(each.counts == 0, each.counts); });
}

}  // namespace

Levels LevelMeter::measure(const Source& source, Frame frame, const Volume& voxels,
                           const Recipe& recipe, std::stop_token stop) {
  if (const std::optional<double> given = backgroundFor(recipe, frame.channel)) {
    return levelsAbove(voxels, {*given}, stop);
  }
  if (!estimates_.contains(frame.channel)) {
    estimates_.emplace(frame.channel, estimateOverTime(source, frame, voxels, stop));
  }
  return levelsAbove(voxels, estimates_.at(frame.channel), stop);
}

PreparedPsfs loadPsfs(const Recipe& recipe, const StackInfo& stack) {
  const std::int64_t files = std::ssize(recipe.psfs);
  if (files == 0) {
    throw UsageError("A PSF is needed. Give one with --psf.");
  }
  if (files != 1 && files != stack.channels) {
    throw UsageError(
        fmt::format("{} PSFs are given, and the stack has {} channel{}. Give one for "
                    "all channels, or one for each.",
                    files, stack.channels, stack.channels == 1 ? "" : "s"));
  }
  PreparedPsfs psfs;
  for (const std::filesystem::path& path : recipe.psfs) {
    const std::unique_ptr<Source> file = openStack(path);
    const StackInfo& info = file->info();
    if (info.timePoints > 1 ||
        (info.channels > 1 && (files > 1 || info.channels != stack.channels))) {
      throw Error(fmt::format(
          "The PSF {} holds {} volumes, as channels or time points. It must hold one volume, or "
          "one for each "
          "of the stack's channels. If its planes are mislabelled, correct that in Fiji's Image > "
          "Properties.",
          quotePath(path), info.frameCount()));
    }
    for (std::int64_t channel = 0; channel < info.channels; ++channel) {
      psfs.push_back(loadPsf(*file, channel, path, recipe, stack));
    }
  }
  psfs.resize(stack.channels, psfs.front());
  return psfs;
}

}  // namespace limpid
