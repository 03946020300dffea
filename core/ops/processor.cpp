#include "core/ops/processor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/ops/host_operations.h"

namespace limpid {
namespace {

using Halves = std::array<Box, 2>;

Halves halve(const Box& box, int axis) {
  Halves halves{box, box};
  halves[0].extent[axis] = box.extent[axis] / 2;
  halves[1].origin[axis] += halves[0].extent[axis];
  halves[1].extent[axis] -= halves[0].extent[axis];
  return halves;
}

/// The halves that share least of their input; of equals, those that keep rows whole.
Halves cheapestHalves(const Box& box, const Processor::FloatsFor& floatsFor) {
  Halves best;
  std::int64_t least = Processor::kNoLimit;
  for (const int axis : kAxes) {
    if (box.extent[axis] > 1) {
      const Halves halves = halve(box, axis);
      if (const std::int64_t floats = floatsFor(halves[0]) + floatsFor(halves[1]);
          floats <= least) {
        least = floats;
        best = halves;
      }
    }
  }
  return best;
}

}  // namespace

Processor::Processor(const Backend& backend, std::stop_token stop, std::int64_t mostBytes)
    : backend_(&backend),
      stop_(std::move(stop)),
      mostBytes_(mostBytes),
      operations_(backend.makeOperations()) {
  if (!operations_) {
    operations_ = makeHostOperations(stop_);
  }
}

Operations& Processor::operations() const {
  throwIfCancelled(stop_);
  return *operations_;
}

std::int64_t Processor::room() const {
  // Allocations are rounded up, and other programs take memory too.
  return std::min(mostBytes_, backend_->freeBytes() / 4 * 3) / std::int64_t{sizeof(float)};
}

std::vector<Box> Processor::divide(const Box& box, const FloatsFor& floatsFor) const {
  constexpr std::int64_t kSmallestPiece = 64;
  const std::int64_t floats = room();
  std::vector<Box> pieces;
  for (std::vector<Box> waiting{box}; !waiting.empty();) {
    const Box piece = waiting.back();
    waiting.pop_back();
    if (floatsFor(piece) <= floats) {
      pieces.push_back(piece);
    } else if (voxelCount(piece.extent) > kSmallestPiece) {
      const Halves halves = cheapestHalves(piece, floatsFor);
      waiting.insert(waiting.end(), halves.rbegin(), halves.rend());
    } else {
      throw OutOfMemory(fmt::format(
          "Even in small pieces this step needs {} of memory, and {} has {} for it. Allow more, or "
          "use another device.",
          formatBytes(4 * floatsFor(piece)), backend_->name(), formatBytes(4 * floats)));
    }
  }
  return pieces;
}

Volume Processor::inPieces(const Box& box, const FloatsFor& floatsFor,
                           const std::function<Volume(const Box&)>& compute) const {
  if (floatsFor(box) <= room()) {
    return compute(box);
  }
  Volume whole;
  for (const Box& piece : divide(box, floatsFor)) {
    const Volume part = compute(piece);
    const Resident* from = part.resident();
    if (whole.extent() != box.extent) {
      whole = from ? Volume(from->floatsBeside(box.extent)) : Volume(box.extent);
    }
    if (const Resident* to = whole.resident(); from && to) {
      to->residence->copy(from->samples,
                          to->samples.window({piece.origin - box.origin, piece.extent}), 0);
    } else {
      paste(part, whole, piece.origin - box.origin);
    }
  }
  return whole;
}

std::int64_t countNonFinite(const Volume& volume) {
  const std::int64_t plane = volume.extent().x * volume.extent().y;
  std::vector<std::int64_t> counts(volume.extent().z);
  volume.visit([&](auto voxels) {
    parallelFor(volume.extent().z, [&](std::int64_t z) {
      counts[z] = std::ranges::count_if(voxels.subspan(z * plane, plane),
                                        [](auto value) { return !isFiniteSample(value); });
    });
  });
  return std::reduce(counts.begin(), counts.end());
}

}  // namespace limpid
