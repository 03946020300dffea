#include "core/camera/defects.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/camera/scans.h"

namespace limpid {
namespace {

/// Calls `use(x)` for each hot pixel of a row of `length` that starts at `origin`.
void forEachHotPixel(Index3 origin, std::int64_t length, const Defects& defects, const auto& use) {
  const std::int64_t width = defects.extent.x;
  const std::int64_t first = wrapIndex(origin.y, defects.extent.y) * width;
  for (auto pixel = std::ranges::lower_bound(defects.hotPixels, first);
       pixel != defects.hotPixels.end() && *pixel < first + width; ++pixel) {
    for (std::int64_t x = wrapIndex(*pixel - first - origin.x, width); x < length; x += width) {
      use(x);
    }
  }
}

void markFill(std::span<float> row, Index3 origin, const Fill& fill, Index3 extent) {
  if (fill.shortestRun == 1) {
    for (float& value : row) {
      value = value == fill.value ? marks::kFill : value;
    }
  }
  for (auto run = row.begin(); fill.shortestRun > 1 && run != row.end();) {
    run = std::search_n(run, row.end(), fill.shortestRun, fill.value);
    for (; run != row.end() && *run == fill.value; ++run) {
      *run = marks::kFill;
    }
  }
  if (fill.recorded.empty()) {
    return;
  }
  const Box& box = fill.recorded[wrapIndex(origin.z, extent.z)];
  const std::int64_t y = wrapIndex(origin.y, extent.y);
  const bool inRows = y >= box.origin.y && y < box.end().y;
  std::int64_t x = wrapIndex(origin.x, extent.x);
  for (float& value : row) {
    value = inRows && x >= box.origin.x && x < box.end().x ? value : marks::kFill;
    x = x + 1 < extent.x ? x + 1 : 0;
  }
}

/// A slanting edge is also met along later axes, which would cut deeper than the blending went.
bool liesBesideEarlierEdge(const Volume& marked, Index3 at, int axis, int sense, Index3 rim) {
  constexpr std::int64_t kReach = 8;
  at[axis] += sense;
  for (int earlier = 0; earlier < axis; ++earlier) {
    Index3 nearby = at;
    const std::int64_t end = std::min(at[earlier] + kReach + 1, marked.extent()[earlier]);
    for (nearby[earlier] = std::max<std::int64_t>(at[earlier] - kReach, 0);
         rim[earlier] == 1 && nearby[earlier] < end; ++nearby[earlier]) {
      if (marked[nearby] == marks::kFill) {
        return true;
      }
    }
  }
  return false;
}

/// The voxels that were blended with the fill of one plane.
std::vector<Index3> rimAround(const Volume& marked, std::int64_t z, Index3 rim) {
  // The fill is known to have a rim, so its first voxel always is one, and little is asked of more.
  constexpr float kThreshold = 2;
  const Index3 extent = marked.extent();
  const Index3 strides{1, extent.x, extent.x * extent.y};
  const float* voxels = marked.voxels().data();
  std::vector<Index3> found;
  forEachIndex({extent.x, extent.y, 1}, [&](Index3 at) {
    at.z = z;
    const float* fill = voxels + linearIndex(at, extent);
    for (int side = 0; side < 6 && *fill == marks::kFill; ++side) {
      const int axis = side / 2;
      const int sense = side % 2 == 0 ? -1 : 1;
      const std::int64_t room = sense < 0 ? at[axis] : extent[axis] - 1 - at[axis];
      std::array<float, kWidestRim + 5> line{};
      std::int64_t length = 0;
      while (rim[axis] > 0 && length < std::min(room, std::ssize(line)) &&
             std::isfinite(line[length] = fill[sense * strides[axis] * (length + 1)])) {
        ++length;
      }
      if (length > 0 && liesBesideEarlierEdge(marked, at, axis, sense, rim)) {
        continue;
      }
      const std::int64_t least = std::min<std::int64_t>(length, length < 6 ? rim[axis] : 1);
      const std::int64_t width = std::max<std::int64_t>(
          least, blendedVoxels(std::span(line).first(length), rim[axis], kThreshold));
      for (Index3 next = at; std::abs(next[axis] - at[axis]) < width;) {
        next[axis] += sense;
        found.push_back(next);
      }
    }
  });
  return found;
}

float medianAround(const Volume& marked, Index3 centre) {
  std::vector<float> around;
  forEachIndex({3, 3, 1}, [&](Index3 step) {
    const Index3 at = centre + step - Index3{1, 1, 0};
    if (wholeBox(marked.extent()).contains(at) && std::isfinite(marked[at])) {
      around.push_back(marked[at]);
    }
  });
  std::ranges::sort(around);
  const std::size_t count = around.size();
  return count == 0 ? marks::kInferred : (around[count / 2] + around[(count - 1) / 2]) / 2;
}

void closeHotPixels(Volume& marked, std::int64_t z, Index3 origin, const Defects& defects) {
  std::vector<std::pair<Index3, float>> mended;
  for (std::int64_t y = 0; y < marked.extent().y; ++y) {
    forEachHotPixel(origin + Index3{0, y, z}, marked.extent().x, defects, [&](std::int64_t x) {
      if (const Index3 at{x, y, z}; marked[at] != marks::kFill) {
        mended.emplace_back(at, medianAround(marked, at));
      }
    });
  }
  for (const auto& [at, value] : mended) {
    marked[at] = value;
  }
}

}  // namespace

void markRow(std::span<float> row, Index3 origin, const Defects& defects) {
  if (defects.fill) {
    markFill(row, origin, *defects.fill, defects.extent);
  }
  if (!defects.hotPixels.empty()) {
    forEachHotPixel(origin, std::ssize(row), defects, [&](std::int64_t x) {
      row[x] = row[x] == marks::kFill ? marks::kFill : marks::kInferred;
    });
  }
}

Volume markDefects(const Volume& part, Index3 origin, const Defects& defects, Gaps gaps) {
  if (part.resident() && !defects.fill && gaps == Gaps::Inferred) {
    PixelList pixels;
    for (Index3 at; at.y < part.extent().y; ++at.y) {
      forEachHotPixel(origin + at, part.extent().x, defects,
                      [&](std::int64_t x) { pixels.push_back(at.y * part.extent().x + x); });
    }
    Volume floats = toFloat(part);
    scanOnGpu(floats, &CameraScans::leaveOut, pixels);
    return floats;
  }
  Volume marked(part.extent(), SampleType::Float32, part.voxelSize());
  forEachRow(part, {}, [&](std::span<float> row, Index3 at) {
    markRow(row, origin + at, defects);
    std::ranges::copy(row, &marked[at]);
  });
  const std::int64_t planes = marked.extent().z;
  if (defects.fill && defects.fill->rim != Index3()) {
    std::vector<std::vector<Index3>> rims(planes);
    parallelFor(planes, [&](std::int64_t z) { rims[z] = rimAround(marked, z, defects.fill->rim); });
    for (const std::vector<Index3>& rim : rims) {
      for (const Index3 at : rim) {
        marked[at] = gaps == Gaps::Closed ? marks::kFill : marks::kInferred;
      }
    }
  }
  if (gaps == Gaps::Closed && !defects.hotPixels.empty()) {
    parallelFor(planes, [&](std::int64_t z) { closeHotPixels(marked, z, origin, defects); });
  }
  return marked;
}

Volume withMarks(const Volume& resident, const Defects& defects) {
  return defects.needMarks() ? markDefects(resident, {}, defects, Gaps::Inferred)
                             : crop(resident, wholeBox(resident.extent()));
}

}  // namespace limpid
