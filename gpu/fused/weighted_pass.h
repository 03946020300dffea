// The pass along z for a PSF that changes with depth. The weights depend on z alone, so they
// commute with the transforms along x and y: a line is read once, transformed for each kernel, and
// written once. Shared memory holds three tiles.
#pragma once

#include "gpu/fused/column_pass.h"

namespace limpid::fused {

/// Columns times a weight for each plane.
struct WeightedColumns {
  SpectrumColumns<> columns;
  const float* weights;

  template <class B>
  LIMPID_INLINE void load(const B& butterfly, Complex (&values)[B::kRadix]) const {
    columns.load(butterfly, values);
    unroll<B::kRadix>([&](auto i) { values[i] = values[i] * weights[butterfly.position(i)]; });
  }
};

/// Adds what `sum` holds of earlier terms. A thread meets the same samples for every term, so this
/// needs no barrier.
template <class B>
LIMPID_INLINE void addEarlierTerms(SharedTile sum, const B& butterfly,
                                   Complex (&values)[B::kRadix]) {
  Complex earlier[B::kRadix];
  sum.load(butterfly, earlier);
  unroll<B::kRadix>([&](auto i) { values[i] = values[i] + earlier[i]; });
}

/// Takes one term after another, each with its weights. The last one sends the sum to `output`.
struct WeightedSum {
  SharedTile sum;
  SpectrumColumns<> output;
  const float* weights;
  bool isFirst;
  bool isLast;

  template <class B>
  LIMPID_INLINE void store(const B& butterfly, Complex (&values)[B::kRadix]) const {
    unroll<B::kRadix>([&](auto i) { values[i] = values[i] * weights[butterfly.position(i)]; });
    if (!isFirst) {
      addEarlierTerms(sum, butterfly, values);
    }
    isLast ? output.store(butterfly, values) : sum.store(butterfly, values);
  }
};

/// Where one block's columns lie.
template <class Tile>
struct WeightedBlock {
  using Size = typename Tile::Size;
  using Last = Butterfly<Tile, Size::kStages - 1>;

  const DepthJob& job;
  int column;

  LIMPID_INLINE static SharedTile nth(int index, SharedTile tiles) {
    return {tiles.samples + index * Tile::kLines * Size::kPaddedLength};
  }
  LIMPID_INLINE int plane() const { return job.lines.grid.x / 2 * job.lines.grid.y; }
  LIMPID_INLINE SpectrumColumns<> columns(int planes) const {
    return {job.lines.spectrum + column, plane(), planes};
  }
  LIMPID_INLINE const float* weights(int k) const { return job.weights + k * Size::kLength; }

  /// All stages but the last.
  LIMPID_INLINE void beginOtf(int k, SharedTile tile) const {
    const KernelColumns<Size::kLength> kernel{
        job.kernel + column + std::int64_t{k} * job.kernelPlanes * plane(), plane(),
        job.kernelPlanes, job.kernelCentre};
    runStages<Tile, kForward, Size::kStages - 1>(job.lines.twiddles, kernel, tile, tile);
  }
};

template <class Tile>
LIMPID_INLINE void weightedBlur(const DepthJob& job, int column, SharedTile tiles) {
  using Block = WeightedBlock<Tile>;
  using Last = typename Block::Last;
  constexpr int kEarlyStages = Tile::Size::kStages - 1;
  const Block block{job, column};
  const SharedTile signal = Block::nth(0, tiles);
  const SharedTile kernel = Block::nth(1, tiles);
  const SharedTile sum = Block::nth(2, tiles);
  for (int k = 0; k < job.kernels; ++k) {
    const WeightedColumns input{block.columns(job.planesIn), block.weights(k)};
    runStages<Tile, kForward, kEarlyStages>(job.lines.twiddles, input, signal, signal);
    block.beginOtf(k, kernel);
    barrier();
    Last::forEach([&](const Last& butterfly) {
      Complex values[Last::kRadix];
      Complex otf[Last::kRadix];
      kernel.load(butterfly, otf);
      transform<kForward>(otf);
      signal.load(butterfly, values);
      transform<kForward>(values);
      unroll<Last::kRadix>([&](auto i) { values[i] = values[i] * otf[i]; });
      if (k > 0) {
        addEarlierTerms(sum, butterfly, values);
      }
      if (k == job.kernels - 1) {
        transform<kInverse>(values);
      }
      sum.store(butterfly, values);
    });
    barrier();
  }
  runStages<Tile, kInverse, kEarlyStages, 1>(job.lines.twiddles, sum, sum,
                                             block.columns(job.planesOut));
}

template <class Tile>
LIMPID_INLINE void weightedBackProjection(const DepthJob& job, int column, SharedTile tiles) {
  using Block = WeightedBlock<Tile>;
  using Last = typename Block::Last;
  constexpr int kEarlyStages = Tile::Size::kStages - 1;
  const Block block{job, column};
  const SharedTile signal = Block::nth(0, tiles);
  const SharedTile term = Block::nth(1, tiles);
  runStages<Tile, kForward, kEarlyStages>(job.lines.twiddles, block.columns(job.planesIn), signal,
                                          signal);
  for (int k = 0; k < job.kernels; ++k) {
    block.beginOtf(k, term);
    barrier();
    Last::forEach([&](const Last& butterfly) {
      Complex values[Last::kRadix];
      Complex otf[Last::kRadix];
      term.load(butterfly, otf);
      transform<kForward>(otf);
      signal.load(butterfly, values);
      if (k == 0) {
        transform<kForward>(values);
        signal.store(butterfly, values);
      }
      unroll<Last::kRadix>([&](auto i) { values[i] = values[i] * conjugate(otf[i]); });
      transform<kInverse>(values);
      term.store(butterfly, values);
    });
    barrier();
    const WeightedSum sum{Block::nth(2, tiles), block.columns(job.planesOut), block.weights(k),
                          k == 0, k == job.kernels - 1};
    runStages<Tile, kInverse, kEarlyStages, 1>(job.lines.twiddles, term, term, sum);
  }
}

}  // namespace limpid::fused
