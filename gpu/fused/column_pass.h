#pragma once

#include "gpu/fused/jobs.h"
#include "gpu/fused/stages.h"

namespace limpid::fused {

/// `count` times `stride` samples on.
template <class Sample>
LIMPID_INLINE Sample* advanced(Sample* from, unsigned count, unsigned stride) {
#ifdef __CUDA_ARCH__
  // Left to itself the compiler takes ten instructions, again for each sample that may be skipped.
  Sample* to;
  asm volatile("mad.wide.u32 %0, %1, %2, %3;"
               : "=l"(to)
               : "r"(count), "r"(stride * unsigned{sizeof(Sample)}), "l"(from));
  __builtin_assume(__isGlobal(to));
  return to;
#else
  return from + std::int64_t{count} * stride;
#endif
}

/// Neighbouring columns of the spectrum. Samples from `length` on are zero and are not stored.
template <bool IsWhole = false>
struct SpectrumColumns {
  Complex* first;
  int stride;
  int length;

  template <class B>
  LIMPID_INLINE void load(const B& butterfly, Complex (&values)[B::kRadix]) const {
    forEachSample(butterfly, [&](auto i, const Complex* sample, bool isHeld) {
      values[i] = isHeld ? *sample : Complex{};
    });
  }

  template <class B>
  LIMPID_INLINE void store(const B& butterfly, const Complex (&values)[B::kRadix]) const {
    forEachSample(butterfly, [&](auto i, Complex* sample, bool isHeld) {
      if (isHeld) {
        *sample = values[i];
      }
    });
  }

 private:
  template <class B, class Use>
  LIMPID_INLINE void forEachSample(const B& butterfly, const Use& use) const {
    Complex* const own = advanced(first + butterfly.line, butterfly.first, stride);
    unroll<B::kRadix>([&](auto i) {
      use(i, advanced(own, i * B::kStride, stride),
          IsWhole || i * B::kStride < length - butterfly.first);
    });
  }
};

/// One block's work along y: the columns from `column` on, in plane `z`.
template <class Tile, int Sign>
LIMPID_INLINE void columnPass(const ColumnJob& job, int column, int z, SharedTile tile) {
  constexpr int kLength = Tile::Size::kLength;
  const int width = job.lines.grid.x / 2;
  Complex* first = job.lines.spectrum + offsetOf({column, 0, z}, {width, kLength, 0});
  const SpectrumColumns<> rows{first, width, job.rows.y};
  const SpectrumColumns<true> frequencies{first, width, kLength};
  if constexpr (Sign == kForward) {
    runStages<Tile, Sign>(job.lines.twiddles, rows, tile, frequencies);
  } else {
    runStages<Tile, Sign>(job.lines.twiddles, frequencies, tile, rows);
  }
}

/// The kernel's planes, wrapped around so that its centre is at zero.
template <int Length>
struct KernelColumns {
  const Complex* first;
  int stride;
  int planes;
  int centre;

  template <class B>
  LIMPID_INLINE void load(const B& butterfly, Complex (&values)[B::kRadix]) const {
    unroll<B::kRadix>([&](auto i) {
      const unsigned unwrapped = butterfly.position(i) + centre;
      const unsigned plane = smaller(unwrapped, unwrapped - Length);
      const Complex* sample = advanced(first + butterfly.line, plane, stride);
      values[i] = plane < static_cast<unsigned>(planes) ? *sample : Complex{};
    });
  }
};

/// One block's work along z: the columns from `column` on, counted through a whole plane. `tile`
/// has room for two tiles, the second being the kernel's.
template <class Tile>
LIMPID_INLINE void depthPass(const DepthJob& job, int column, SharedTile tile) {
  using Size = typename Tile::Size;
  using Last = Butterfly<Tile, Size::kStages - 1>;
  const int plane = job.lines.grid.x / 2 * job.lines.grid.y;
  const Complex* twiddles = job.lines.twiddles;
  const SharedTile kernelTile{tile.samples + Tile::kLines * Size::kPaddedLength};
  const SpectrumColumns<> input{job.lines.spectrum + column, plane, job.planesIn};
  const SpectrumColumns<> output{job.lines.spectrum + column, plane, job.planesOut};
  const KernelColumns<Size::kLength> kernel{job.kernel + column, plane, job.kernelPlanes,
                                            job.kernelCentre};

  runStages<Tile, kForward, Size::kStages - 1>(twiddles, input, tile, tile);
  runStages<Tile, kForward, Size::kStages - 1>(twiddles, kernel, kernelTile, kernelTile);
  barrier();
  Last::forEach([&](const Last& butterfly) {
    Complex values[Last::kRadix];
    Complex otf[Last::kRadix];
    kernelTile.load(butterfly, otf);
    transform<kForward>(otf);
    tile.load(butterfly, values);
    transform<kForward>(values);
    if (job.adjoint) {
      unroll<Last::kRadix>([&](auto i) { values[i] = values[i] * conjugate(otf[i]); });
    } else {
      unroll<Last::kRadix>([&](auto i) { values[i] = values[i] * otf[i]; });
    }
    transform<kInverse>(values);
    tile.store(butterfly, values);
  });
  barrier();
  runStages<Tile, kInverse, Size::kStages - 1, 1>(twiddles, tile, tile, output);
}

}  // namespace limpid::fused
