#pragma once

// A real row of N voxels is transformed as N / 2 complex samples: its first half plus i times its
// second, twisted by exp(i pi j / N). Products of such spectra are negacyclic convolutions, which
// differ from cyclic ones only in the sign of what wraps around, and with open boundaries nothing
// does. So there is no Hermitian half to untangle, and no odd column for the Nyquist frequency.

#include "gpu/fused/jobs.h"
#include "gpu/fused/stages.h"

namespace limpid::fused {

/// The last stage's samples are stored in pairs, neighbouring threads' pairs side by side.
template <class Tile>
struct SpectrumRows {
  struct alignas(16) Pair {
    Complex samples[2];
  };

  Complex* first;
  int rows;

  template <class B>
  LIMPID_INLINE void load(const B& butterfly, Complex (&values)[B::kRadix]) const {
    unroll<B::kRadix / 2>([&](auto i) {
      const Pair pair = butterfly.line < rows ? pairsOf(butterfly)[i * B::kInLine] : Pair{};
      values[2 * i] = pair.samples[0];
      values[2 * i + 1] = pair.samples[1];
    });
  }

  template <class B>
  LIMPID_INLINE void store(const B& butterfly, const Complex (&values)[B::kRadix]) const {
    if (butterfly.line < rows) {
      unroll<B::kRadix / 2>(
          [&](auto i) { pairsOf(butterfly)[i * B::kInLine] = {values[2 * i], values[2 * i + 1]}; });
    }
  }

 private:
  LIMPID_INLINE Pair* pairsOf(const auto& butterfly) const {
    return reinterpret_cast<Pair*>(first + butterfly.line * Tile::Size::kLength) + butterfly.index;
  }
};

/// Replaces the tile's voxels, four at a time, by `step(voxels, position)`. Even threads take real
/// parts and odd threads imaginary ones.
template <class Tile, class AnyStep>
LIMPID_INLINE void changeVoxels(SharedTile tile, Int3 origin, int rows, const AnyStep& step) {
  using Size = typename Tile::Size;
  constexpr int kInRow = Tile::kVoxels / 4;
  static_assert(Size::kRun % 4 == 0);
  shareItems<Tile::kThreads, Tile::kLines * kInRow>([&](unsigned item) {
    const int line = static_cast<int>(item / kInRow);
    const int half = static_cast<int>(item % 2);
    const int sample = static_cast<int>(item % kInRow / 2 * 4);
    if (line < rows) {
      Complex* samples = tile.samples + line * Size::kPaddedLength + Size::padded(sample);
      float* parts = reinterpret_cast<float*>(samples) + half;
      const Lanes<4> changed = step(eachLane<4>([&](std::ptrdiff_t i) { return parts[2 * i]; }),
                                    Int3{sample + half * Size::kLength, origin.y + line, origin.z});
      unroll<4>([&](std::ptrdiff_t i) { parts[2 * i] = changed[i]; });
    }
  });
}

/// One block's work: the rows from `origin` on. Returns this thread's part of the step's sums.
template <class Tile>
LIMPID_INLINE Fraction<float> rowPass(const RowJob& job, Int3 origin, SharedTile tile) {
  using Mode = RowJob::Mode;
  constexpr int kLength = Tile::Size::kLength;
  const int rows = job.rows.y - origin.y;
  const SpectrumRows<Tile> spectrum{
      job.lines.spectrum + offsetOf(origin, {kLength, job.lines.grid.y, 0}), rows};

  if (job.hasInput) {
    runStages<Tile, kInverse>(job.lines.twiddles, spectrum, tile, tile);
    barrier();
  }

  LaneSums<4> sums;
  const auto fuse = [&](const auto& step) {
    changeVoxels<Tile>(tile, origin, rows,
                       [&](const Lanes<4>& voxels, Int3 at) { return step(voxels, at, sums); });
  };
  if (job.mode == Mode::Ratio) {
    fuse(job.ratio);
  } else if (job.mode == Mode::Update) {
    fuse(job.update);
  } else if (job.mode == Mode::Store) {
    fuse(job.store);
  } else {
    const auto* real = reinterpret_cast<const float*>(job.lines.spectrum);
    changeVoxels<Tile>(tile, origin, rows, [&](const Lanes<4>&, Int3 at) {
      return loadLanes<4>(real + offsetOf(at, job.lines.grid));
    });
  }
  const Fraction<float> total = addLanes(sums);

  if (job.hasOutput) {
    barrier();
    runStages<Tile, kForward>(job.lines.twiddles, tile, tile, spectrum);
  }
  return total;
}

}  // namespace limpid::fused
