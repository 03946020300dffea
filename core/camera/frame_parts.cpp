#include "core/camera/frame_parts.h"

#include <algorithm>
#include <future>
#include <map>
#include <numeric>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/image/blocks.h"

namespace limpid {
namespace {

/// Neighbours share two layers, which the noise is not measured in.
std::vector<Box> spreadPatches(Index3 extent) {
  constexpr Index3 kInside{64, 64, 4};
  constexpr std::int64_t kMostPatches = 256;
  Index3 counts;
  for (const int axis : kAxes) {
    counts[axis] = std::max<std::int64_t>((extent[axis] - 2) / kInside[axis], 1);
  }
  const Index3 room = counts;
  while (voxelCount(counts) > kMostPatches) {
    std::int64_t& most = counts[std::ranges::max(kAxes, {}, [&](int a) { return counts[a]; })];
    most -= divideUp(most, 8);
  }
  std::vector<Box> boxes;
  forEachIndex(counts, [&](Index3 at) {
    Box& box = boxes.emplace_back();
    for (const int axis : kAxes) {
      const std::int64_t inside = extent[axis] - 2;
      if (counts[axis] == room[axis]) {
        box.origin[axis] = inside * at[axis] / counts[axis];
        box.extent[axis] = inside * (at[axis] + 1) / counts[axis] + 2 - box.origin[axis];
      } else {
        // From face to face, since that is where a field is most often empty.
        box.origin[axis] =
            (inside - kInside[axis]) * at[axis] / std::max<std::int64_t>(counts[axis] - 1, 1);
        box.extent[axis] = kInside[axis] + 2;
      }
    }
  });
  return boxes;
}

/// No larger than `most`, and a multiple of the chunks where that allows it.
Index3 alignedToChunks(Index3 most, const Source& source) {
  for (const int axis : kAxes) {
    const std::int64_t whole = source.info().extent[axis];
    const std::int64_t chunk = source.chunk()[axis];
    most[axis] = most[axis] >= whole  ? whole
                 : most[axis] > chunk ? most[axis] / chunk * chunk
                                      : most[axis];
  }
  return most;
}

Box spanning(const Box& a, const Box& b) {
  Box both;
  for (const int axis : kAxes) {
    both.origin[axis] = std::min(a.origin[axis], b.origin[axis]);
    both.extent[axis] = std::max(a.end()[axis], b.end()[axis]) - both.origin[axis];
  }
  return both;
}

}  // namespace

Survey surveyOf(const Source& source, std::int64_t bytes, Coverage coverage) {
  // A sample is for what is too slow to read, even if it would fit.
  constexpr std::int64_t kMostUnsampled = 1 << 23;
  const std::int64_t fitting = bytes / (4 * sampleBytes(source.info().type));
  const std::int64_t voxels =
      coverage == Coverage::Sample ? std::min(fitting, kMostUnsampled) : fitting;
  constexpr Index3 kLeast{64, 64, 16};
  const Index3 whole = source.info().extent;
  Index3 part = whole;
  for (const int axis : {2, 1, 0}) {
    const std::int64_t chunk = source.chunk()[axis] < whole[axis] ? source.chunk()[axis] : 1;
    const std::int64_t length = voxels / (voxelCount(part) / part[axis]);
    part[axis] = std::min(std::max({length, chunk, kLeast[axis]}), whole[axis]);
  }
  return {part, coverage};
}

FrameParts::FrameParts(const Volume& frame, std::stop_token stop)
    : extent_(frame.extent()),
      most_(extent_),
      stop_(std::move(stop)),
      patches_(spreadPatches(extent_)),
      held_(&frame) {}

FrameParts::FrameParts(const Source& source, Frame frame, const Survey& survey,
                       std::stop_token stop)
    : source_(&source),
      frame_(frame),
      extent_(source.info().extent),
      most_(alignedToChunks(survey.most, source)),
      stop_(std::move(stop)),
      coverage_(survey.coverage),
      sampled_(most_ != extent_ && coverage_ != Coverage::Whole),
      patches_(spreadPatches(extent_)) {
  if (most_ == extent_) {
    held_ = &loaded_.emplace_back(read(wholeBox(extent_)));
  } else if (sampled_) {
    loaded_.resize(patches_.size());
    parallelFor(std::ssize(patches_), [&](std::int64_t i) { loaded_[i] = read(patches_[i]); });
  }
}

double FrameParts::share() const {
  const auto add = [](double sum, const Box& box) { return sum + voxelCount(box.extent); };
  return sampled_ ? std::accumulate(patches_.begin(), patches_.end(), 0.0, add) /
                        static_cast<double>(voxelCount(extent_))
                  : 1;
}

Volume FrameParts::read(const Box& box) const {
  return held_ != nullptr ? crop(*held_, box) : readVolume(*source_, frame_, box, stop_);
}

void FrameParts::forEach(const Use& use, const std::function<bool(const Box&)>& wanted) const {
  if (held_ != nullptr) {
    use(*held_, {});
    return;
  }
  if (sampled_) {
    for (std::size_t i = 0; i < patches_.size(); ++i) {
      use(loaded_[i], patches_[i].origin);
    }
    return;
  }
  // Each is used, and freed, while the next is read.
  std::future<void> used = std::async(std::launch::deferred, [] {});
  const Blocks parts(wholeBox(extent_), most_);
  for (std::int64_t index = 0; index < parts.count(); ++index) {
    if (const Box box = parts.part(index); !wanted || wanted(box)) {
      Volume part = read(box);
      used.get();
      used = std::async(std::launch::async, [&use, box, part = std::move(part)]() mutable {
        use(Volume(std::move(part)), box.origin);
      });
    }
  }
  used.get();
}

void FrameParts::forEachPatch(
    const std::function<void(std::size_t, const Volume&, Index3)>& use) const {
  if (held_ != nullptr || sampled_) {
    parallelFor(std::ssize(patches_), [&](std::int64_t i) {
      throwIfCancelled(stop_);
      const Box& box = patches_[i];
      sampled_ ? use(i, loaded_[i], box.origin) : use(i, crop(*held_, box), box.origin);
    });
    return;
  }
  // Neighbours are read together, since they may have been compressed together.
  std::map<std::array<std::int64_t, 3>, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < patches_.size(); ++i) {
    const Index3 at = patches_[i].origin;
    groups[{at.z, at.y / most_.y, at.x / most_.x}].push_back(i);
  }
  for (const auto& [place, members] : groups) {
    const Box around = spanning(patches_[members.front()], patches_[members.back()]);
    const Volume voxels = read(around);
    parallelFor(std::ssize(members), [&](std::int64_t member) {
      const Box& box = patches_[members[member]];
      use(members[member], crop(voxels, {box.origin - around.origin, box.extent}), box.origin);
    });
  }
}

void forEachRow(const Volume& part, const std::stop_token& stop,
                const std::function<void(std::span<float>, Index3)>& use) {
  const Index3 extent = part.extent();
  part.visit([&](auto voxels) {
    parallelFor(extent.z, [&](std::int64_t z) {
      throwIfCancelled(stop);
      std::vector<float> row(extent.x);
      for (Index3 at{0, 0, z}; at.y < extent.y; ++at.y) {
        std::ranges::transform(voxels.subspan(linearIndex(at, extent), extent.x), row.begin(),
                               [](auto value) { return static_cast<float>(value); });
        use(row, at);
      }
    });
  });
}

}  // namespace limpid
