// A thread takes a narrow column of the grid and goes through it a plane at a time, so that the
// three planes of the probe that a site reads, and those that it adds to, stay in the cache.

#include "core/device/cpu/penalty_slopes.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/device/cpu/prefetch.h"
#include "core/device/cpu/scratch.h"
#include "core/device/cpu/vector_clones.h"
#include "core/device/fft_sizes.h"
#include "core/image/blocks.h"

namespace limpid {
namespace {

constexpr Int3 kLargestPart{256, 24, 64};
constexpr int kVector = 8;
/// The sites around a part add to it, and they read one voxel further.
constexpr int kRim = 2;
constexpr int kPitch = kLargestPart.x + 2 * kVector;
constexpr int kRows = kLargestPart.y + 2 * kRim;

struct Sums {
  float gradient[kPitch];
  float curvature[kPitch];
};

/// A row of the probe begins at x = -2, one of shares at -1, and one of sums at 0.
struct Planes {
  float probe[3][kRows][kPitch];
  Sums sums[3][kRows];
  Sums shares[SecondDifferences::kVoxels];
};

class PartOfGrid {
 public:
  PartOfGrid(const PenaltySlopes& job, const Box& box)
      : job_(job),
        origin_(toInt3(box.origin)),
        extent_(toInt3(box.extent)),
        sites_(static_cast<int>(roundUp(extent_.x + 2, kVector))),
        planes_(*reinterpret_cast<Planes*>(scratchFloats(sizeof(Planes) / sizeof(float)))) {}

  LIMPID_VECTOR_CLONES void run() {
    for (int z = -kRim; z < extent_.z + kRim; ++z) {
      // Plane z arrives, the sites of z - 1 add to three planes, and z - 2 is then complete.
      for (int y = -kRim; y < extent_.y + kRim; ++y) {
        loadRow(y, z);
        std::fill_n(sumsAt(y, z).gradient, sites_, 0.0F);
        std::fill_n(sumsAt(y, z).curvature, sites_, 0.0F);
        for (int index = 0; index < job_.penalty.termCount && y >= 0 && z >= 0; ++index) {
          const Penalty::Term& term = job_.penalty.terms[index];
          Penalty::withKind(term.kind,
                            [&]<class Kind>(Kind) { addSites<Kind>(term, y - 1, z - 1); });
        }
        if (y >= kRim && z >= kRim) {
          storeRow(y - kRim, z - kRim);
        }
      }
    }
  }

 private:
  float* probeAt(int y, int z) const { return planes_.probe[(z + 3) % 3][y + kRim]; }
  Sums& sumsAt(int y, int z) const { return planes_.sums[(z + 3) % 3][y + kRim]; }

  std::int64_t rowOffset(int y, int z) const {
    return offsetOf({0, static_cast<int>(wrapIndex(origin_.y + y, job_.grid.y)),
                     static_cast<int>(wrapIndex(origin_.z + z, job_.grid.z))},
                    job_.grid);
  }

  void loadRow(int y, int z) const {
    const formulas::Probe probe = job_.probe;
    const std::int64_t row = rowOffset(y, z);
    float* to = probeAt(y, z) + kRim;
    const int whole = extent_.x / kVector * kVector;
    for (int x = 0; x < whole; x += kVector) {
      storeLanes(probe.load<kVector>(row + origin_.x + x, NAN), to + x);
    }
    for (int x = -kRim; x < extent_.x + kRim; x = x == -1 ? whole : x + 1) {
      to[x] = probe.load<1>(row + wrapIndex(origin_.x + x, job_.grid.x), NAN)[0];
    }
    std::fill(to + extent_.x + kRim, to + sites_, 0.0F);
    const std::int64_t ahead = rowOffset(y, z + 1) + origin_.x;
    prefetch(probe.estimate + ahead, extent_.x);
    prefetch(probe.previous + ahead, extent_.x);
  }

  template <class Kind>
  void addSites(Penalty::Term term, int y, int z) const {
    const float* const rows[]{probeAt(y, z - 1), probeAt(y, z), probeAt(y, z + 1)};
    Sums* shares = planes_.shares;
    const int sites = sites_;
    LIMPID_INDEPENDENT_TURNS
    for (int x = 0; x < sites; ++x) {
      Slope own[Kind::Differences::kVoxels];
      shareOut<Kind>(
          term,
          [&](Int3 offset) { return rows[offset.z + 1][offset.y * kPitch + offset.x + x + 1]; },
          [&](int index) -> Slope& { return own[index]; });
      unroll<Kind::Differences::kVoxels>([&](auto index) {
        shares[index].gradient[x] = own[index].gradient;
        shares[index].curvature[x] = own[index].curvature;
      });
    }
    unroll<9>([&](auto row) { addShares<Kind, row % 3 - 1, row / 3 - 1>(y, z); });
  }

  /// To the row that lies `Y` and `Z` from the sites'.
  template <class Kind, int Y, int Z>
  void addShares(int y, int z) const {
    const Sums* shares = planes_.shares;
    Sums& sums = sumsAt(y + Y, z + Z);
    const int width = static_cast<int>(roundUp(extent_.x, kVector));
    LIMPID_INDEPENDENT_TURNS
    for (int x = 0; x < width; ++x) {
      unroll<Kind::Differences::kVoxels>([&](auto index) {
        if constexpr (constexpr Int3 kAt = siteVoxel(index); kAt.y == Y && kAt.z == Z) {
          sums.gradient[x] += shares[index].gradient[x + 1 - kAt.x];
          sums.curvature[x] += shares[index].curvature[x + 1 - kAt.x];
        }
      });
    }
  }

  void storeRow(int y, int z) const {
    const std::int64_t first = rowOffset(y, z) + origin_.x;
    const std::int64_t ahead = rowOffset(y, z + 1) + origin_.x;
    for (const auto& [sums, volume] : {std::pair(+sumsAt(y, z).gradient, job_.gradient),
                                       {+sumsAt(y, z).curvature, job_.curvature}}) {
      if (volume != nullptr) {
        std::copy_n(sums, extent_.x, volume + first);
        prefetch(volume + ahead, extent_.x);
      }
    }
  }

  const PenaltySlopes& job_;
  Int3 origin_;
  Int3 extent_;
  int sites_;
  Planes& planes_;
};

}  // namespace

void findOnHost(const PenaltySlopes& slopes) {
  const Index3 extent{slopes.grid.x, slopes.rows.y, slopes.rows.z};
  Index3 part;
  for (const int axis : kAxes) {
    part[axis] = divideUp(extent[axis], divideUp(extent[axis], kLargestPart[axis]));
  }
  part.x = roundUp(part.x, kFloatsInCacheLine);
  const Blocks parts(wholeBox(extent), part);
  parallelFor(parts.count(), [&](std::int64_t i) { PartOfGrid(slopes, parts.part(i)).run(); });
}

}  // namespace limpid
