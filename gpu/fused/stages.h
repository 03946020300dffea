#pragma once

// A block of threads transforms a tile of lines in shared memory, one radix at a time and in place.
// Forward transforms leave frequencies in digit-reversed order and inverse ones expect that, so
// nothing is ever sorted: the OTF goes through the same stages.
//
// Compiled for the host, a block is one thread, which lets tests run all of this without a GPU.

#include <array>

#include "core/device/formulas/butterflies.h"

namespace limpid::fused {

using namespace fft;

template <int... Radix>
struct Radices {
  static constexpr int kStages = sizeof...(Radix);
  static constexpr int kLength = (Radix * ...);
  static_assert(kStages >= 2);

  static constexpr int radix(int stage) { return std::array{Radix...}[stage]; }

  /// The length of the transforms that remain to be done at `stage`.
  static constexpr int span(int stage) {
    return stage == 0 ? kLength : span(stage - 1) / radix(stage - 1);
  }

  /// Each stage but the last has `span` twiddle factors, as [output][butterfly].
  static constexpr int twiddlesBefore(int stage) {
    return stage == 0 ? 0 : twiddlesBefore(stage - 1) + span(stage - 1);
  }

  /// The last stage's runs of neighbours lie an odd distance apart, in different memory banks.
  static constexpr int kRun = radix(kStages - 1);
  static constexpr int kPaddedLength = kLength / kRun * (kRun | 1);

  LIMPID_INLINE static int padded(int position) {
    return position +
           (kRun % 2 == 0 ? static_cast<int>(static_cast<unsigned>(position) / kRun) : 0);
  }
};

/// Calls `body` for this thread's share of `Count` items.
template <int Threads, int Count, class Body>
LIMPID_INLINE void shareItems(const Body& body) {
#ifdef __CUDA_ARCH__
#pragma unroll 1
  for (unsigned item = threadIdx.x; item < Count; item += Threads) {
    body(item);
  }
#else
  for (unsigned item = 0; item < Count; ++item) {
    body(item);
  }
#endif
}

LIMPID_INLINE void barrier() {
#ifdef __CUDA_ARCH__
  __syncthreads();
#endif
}

/// The samples that one thread transforms at one stage. A `Tile` has a `Size`, `kLines` lines and
/// `kThreads` threads; with `kColumns` its lines lie side by side in memory.
template <class Tile, int Stage>
struct Butterfly {
  using Size = typename Tile::Size;
  static constexpr int kRadix = Size::radix(Stage);
  static constexpr int kStride = Size::span(Stage) / kRadix;
  static constexpr int kInLine = Size::kLength / kRadix;
  static constexpr int kTwiddlesBefore = Size::twiddlesBefore(Stage);

  template <class Body>
  LIMPID_INLINE static void forEach(const Body& body) {
    shareItems<Tile::kThreads, Tile::kLines * kInLine>([&](unsigned item) {
      const unsigned line = Tile::kColumns ? item % Tile::kLines : item / kInLine;
      const unsigned index = Tile::kColumns ? item / Tile::kLines : item % kInLine;
      body(Butterfly{static_cast<int>(line), static_cast<int>(index),
                     static_cast<int>(index % kStride),
                     static_cast<int>(index / kStride * (kStride * kRadix) + index % kStride)});
    });
  }

  LIMPID_INLINE int position(int sample) const { return first + sample * kStride; }

  /// Where the sample lies in shared memory.
  LIMPID_INLINE int slot(int sample) const {
    const int along = Size::padded(first) + sample * Size::padded(kStride);
    return Tile::kColumns ? along * Tile::kLines + line : line * Size::kPaddedLength + along;
  }

  int line;
  int index;  ///< Among its line's butterflies.
  int phase;  ///< Selects its twiddle factors.
  int first;
};

struct SharedTile {
  Complex* samples;

  template <class B>
  LIMPID_INLINE void load(const B& butterfly, Complex (&values)[B::kRadix]) const {
    unroll<B::kRadix>([&](auto i) { values[i] = samples[butterfly.slot(i)]; });
  }

  template <class B>
  LIMPID_INLINE void store(const B& butterfly, const Complex (&values)[B::kRadix]) const {
    unroll<B::kRadix>([&](auto i) { samples[butterfly.slot(i)] = values[i]; });
  }
};

/// One stage of a decimation in frequency, or the inverse of one. Rows are also twisted by a
/// quarter turn over their length (see row_pass.h), as part of their first stage.
template <class Tile, int Stage, int Sign, class From, class To>
LIMPID_INLINE void runStage(const Complex* twiddles, const From& from, const To& to) {
  using B = Butterfly<Tile, Stage>;
  constexpr bool kTwisted = !Tile::kColumns && Stage == 0;
  B::forEach([&](const B& butterfly) {
    Complex values[B::kRadix];
    const auto twist = [&] {
      unroll<kTwisted ? B::kRadix : 0>(
          [&](auto i) { values[i] = rotate<-Sign* decltype(i)::value, 4 * B::kRadix>(values[i]); });
    };
    const auto twiddle = [&] {
      const Complex* factors = twiddles + B::kTwiddlesBefore + butterfly.phase;
      unroll<(B::kStride > 1 ? B::kRadix : 0), kTwisted ? 0 : 1>([&](auto i) {
        const Complex factor = factors[i * B::kStride];
        values[i] = values[i] * (Sign == kForward ? factor : conjugate(factor));
      });
    };
    from.load(butterfly, values);
    if constexpr (Sign == kForward) {
      twist();
      transform<Sign>(values);
      twiddle();
    } else {
      twiddle();
      transform<Sign>(values);
      twist();
    }
    to.store(butterfly, values);
  });
}

/// `Count` stages in the order in which a transform of that sign runs them, the first being its
/// `Skipped + 1`th. The first reads `from` and the last writes `to`; the others work in `tile`.
template <class Tile, int Sign, int Count = Tile::Size::kStages, int Skipped = 0, class From,
          class To>
LIMPID_INLINE void runStages(const Complex* twiddles, const From& from, SharedTile tile,
                             const To& to) {
  constexpr int kStage = Sign == kForward ? Skipped : Tile::Size::kStages - 1 - Skipped;
  if constexpr (Count == 1) {
    runStage<Tile, kStage, Sign>(twiddles, from, to);
  } else {
    runStage<Tile, kStage, Sign>(twiddles, from, tile);
    barrier();
    runStages<Tile, Sign, Count - 1, Skipped + 1>(twiddles, tile, tile, to);
  }
}

}  // namespace limpid::fused
