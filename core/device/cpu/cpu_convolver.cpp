// A pass goes through memory twice: once along z (forward, OTF, inverse), and once a plane at a
// time (inverse y and x, the step, forward x and y) while that plane is in cache.

#include "core/device/cpu/cpu_convolver.h"

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"
#include "core/device/cpu/host_convolver.h"
#include "core/device/cpu/row_steps.h"
#include "core/device/cpu/scratch.h"
#include "core/image/blocks.h"

namespace limpid {
namespace {

/// An odd number of cache lines, so that successive lines do not compete for the same cache sets.
std::int64_t pitchFor(std::int64_t floats) {
  return roundUp(floats, kFloatsInCacheLine) | kFloatsInCacheLine;
}

/// Between passes the signal is transformed along x and y, and lies as [z][bundle][y]: the lanes of
/// a bundle are neighbouring frequencies along x. All lengths are in floats.
struct Layout {
  Layout(Index3 grid, std::int64_t lanes)
      : sample(2 * lanes),
        bundles(grid.x / 2 / lanes + 1),
        bundle(pitchFor(roundUp(grid.y, rowsInBlock()) * sample)),
        plane(pitchFor(bundles * bundle)),
        depthLine(grid.z * sample),
        spectrumBytes(4 * plane * grid.z),
        otfBytes(4 * bundles * grid.y * depthLine) {}

  /// The real rows that are transformed together.
  std::int64_t rowsInBlock() const { return sample; }

  std::int64_t sample;
  std::int64_t bundles;
  std::int64_t bundle;
  std::int64_t plane;
  std::int64_t depthLine;
  std::int64_t spectrumBytes;
  std::int64_t otfBytes;
};

/// Of several kernels, as [bundle][y][kernel][z].
struct Otfs {
  Buffer gains;
  std::int64_t count = 0;
};

/// One bundle of lines along z, with what is needed to convolve it.
struct Column {
  float* signal;  ///< Its first plane's sample, in the spectrum.
  float* gains;
  float* line;  ///< The first of two.
  float* spare;
  Upcoming nextSignal;
  bool hasNext = false;
};

/// Adds up `part(i)` in the same order however threads share them.
Fraction<double> parallelSum(std::int64_t count, const auto& part) {
  std::vector<Fraction<double>> parts(count);
  parallelFor(count, [&](std::int64_t i) { parts[i] = part(i); });
  Fraction<double> total;
  for (const Fraction<double>& each : parts) {
    total += each;
  }
  return total;
}

class CpuConvolver : public HostConvolver {
 public:
  CpuConvolver(Index3 grid, std::span<const Volume> kernels, Index3 centre,
               const LineKernels& lines)
      : HostConvolver(grid),
        grid_(toInt3(grid)),
        lines_(lines),
        layout_(grid, lines.lanes()),
        alongX_(grid.x),
        alongY_(grid.y),
        alongZ_(grid.z),
        spectrum_(allocate(layout_.spectrumBytes)) {
    setKernels(kernels, centre);
  }

  void setKernels(std::span<const Volume> kernels, Index3 centre) final {
    makeOtfs(kernels, centre, otf_);
  }

  void setBackProjector(const Volume& kernel, Index3 centre) final {
    makeOtfs({&kernel, 1}, centre, backOtf_);
  }

  void run(const Pass& pass) final {
    if (pass.input != Pass::Input::None) {
      const Otfs& otfs = pass.input == Pass::Input::Sharpened ? backOtf_ : otf_;
      forEachColumn(otfs, [&](const Column& column) {
        pass.input == Pass::Input::Blurred ? blur(column, otfs.count, pass)
                                           : backProject(column, otfs.count, pass);
      });
    }
    const Fraction<double> sums =
        parallelSum(pass.rows.z, [&](std::int64_t z) { return runOnPlane(pass, z); });
    if (pass.sums != nullptr) {
      *pass.sums = sums;
    }
    filledPlanes_ = pass.rows.z;
  }

 private:
  float* plane(std::int64_t z) const { return spectrum_.get() + z * layout_.plane; }

  void makeOtfs(std::span<const Volume> kernels, Index3 centre, Otfs& otfs) {
    // The kernel and the signal are each doubled by splitSpectra().
    const float gain = 0.25F / static_cast<float>(voxelCount({grid_.x, grid_.y, grid_.z}));
    if (!otfs.gains) {
      otfs = {allocate(std::ssize(kernels) * layout_.otfBytes), std::ssize(kernels)};
    }
    for (std::int64_t k = 0; k < otfs.count; ++k) {
      const formulas::PlaceKernel place{.grid = grid_,
                                        .kernel = kernels[k].voxels().data(),
                                        .extent = toInt3(kernels[k].extent()),
                                        .centre = toInt3({centre.x, centre.y, 0}),
                                        .gain = gain};
      run({.step = place, .rows = {grid_.y, place.extent.z}});
      forEachColumn(otfs, [&](const Column& column) {
        float* gains = column.gains + k * layout_.depthLine;
        gather(column, nullptr, column.line);
        std::rotate_copy(column.line, column.line + centre.z * layout_.sample,
                         column.line + layout_.depthLine, gains);
        lines_.forward(alongZ_.tables(), gains, column.spare, column.nextSignal);
      });
    }
  }

  void forEachColumn(const Otfs& otfs, const auto& use) {
    constexpr std::int64_t kColumnsInRun = 256;
    constexpr std::int64_t kFloatsInBurst = 64;
    const std::int64_t runs = divideUp(grid_.y, kColumnsInRun);
    const std::int64_t gains = otfs.count * layout_.depthLine;
    const std::int64_t group = kFloatsInBurst / layout_.sample;
    const std::int64_t planes = divideUp(grid_.z, group);
    parallelFor(layout_.bundles * runs, [&](std::int64_t item) {
      const std::int64_t bundle = item / runs;
      const std::int64_t first = grid_.y * (item % runs) / runs;
      const std::int64_t end = grid_.y * (item % runs + 1) / runs;
      float* line = scratchFloats(2 * layout_.depthLine + alongZ_.spareLength() * layout_.sample);
      for (std::int64_t y = first; y < end; ++y) {
        Column column{.signal = plane(0) + bundle * layout_.bundle + y * layout_.sample,
                      .gains = otfs.gains.get() + (bundle * grid_.y + y) * gains,
                      .line = line,
                      .spare = line + 2 * layout_.depthLine};
        // Each of a group of columns sends for some planes of the next group, in longer runs than
        // it would for the next column alone.
        const std::int64_t share = (y - first) % group;
        if (y - share + group < end && share * planes < grid_.z) {
          column.nextSignal = {
              column.signal + (group - share) * layout_.sample + share * planes * layout_.plane,
              kFloatsInBurst, std::min(planes, grid_.z - share * planes), layout_.plane};
        }
        column.hasNext = y + 1 < end;
        use(column);
      }
    });
  }

  void gather(const Column& column, const float* weights, float* line) const {
    lines_.weigh(column.signal, layout_.plane, weights, line, layout_.sample, filledPlanes_, false);
    std::fill(line + filledPlanes_ * layout_.sample, line + layout_.depthLine, 0.0F);
  }

  const float* weightsOf(const Pass& pass, std::int64_t kernel, std::int64_t kernels) const {
    return kernels > 1 ? pass.weights + kernel * grid_.z : nullptr;
  }

  void blur(const Column& column, std::int64_t kernels, const Pass& pass) const {
    float* const sum = column.line;
    for (std::int64_t k = 0; k < kernels; ++k) {
      float* const term = k == 0 ? sum : sum + layout_.depthLine;
      gather(column, weightsOf(pass, k, kernels), term);
      lines_.forward(alongZ_.tables(), term, column.spare, gainsAfter(column, k, kernels));
      lines_.multiply(term, column.gains + k * layout_.depthLine, sum, grid_.z, false, k > 0);
    }
    lines_.inverse(alongZ_.tables(), sum, column.spare, column.nextSignal);
    lines_.weigh(sum, layout_.sample, nullptr, column.signal, layout_.plane, pass.rows.z, false);
  }

  void backProject(const Column& column, std::int64_t kernels, const Pass& pass) const {
    float* const signal = column.line;
    float* const term = kernels == 1 ? signal : signal + layout_.depthLine;
    gather(column, nullptr, signal);
    lines_.forward(alongZ_.tables(), signal, column.spare, column.nextSignal);
    for (std::int64_t k = 0; k < kernels; ++k) {
      lines_.multiply(signal, column.gains + k * layout_.depthLine, term, grid_.z, true, false);
      lines_.inverse(alongZ_.tables(), term, column.spare, gainsAfter(column, k, kernels));
      lines_.weigh(term, layout_.sample, weightsOf(pass, k, kernels), column.signal, layout_.plane,
                   pass.rows.z, k > 0);
    }
  }

  /// That kernel's, for the next column.
  Upcoming gainsAfter(const Column& column, std::int64_t kernel, std::int64_t kernels) const {
    return column.hasNext ? Upcoming{column.gains + (kernels + kernel) * layout_.depthLine,
                                     layout_.depthLine, 1}
                          : Upcoming();
  }

  // The loops within a plane are parallel only when there is just one plane.
  Fraction<double> runOnPlane(const Pass& pass, std::int64_t z) {
    const std::int64_t paddedRows = roundUp(pass.rows.y, layout_.rowsInBlock());
    const auto alongY = [&](const auto& use) {
      parallelFor(layout_.bundles, [&](std::int64_t bundle) {
        use(plane(z) + bundle * layout_.bundle, bundle + 1 < layout_.bundles,
            scratchFloats(alongY_.spareLength() * layout_.sample));
      });
    };
    const auto clearRows = [&](float* line, std::int64_t end) {
      std::fill(line + pass.rows.y * layout_.sample, line + end * layout_.sample, 0.0F);
    };
    if (pass.input != Pass::Input::None) {
      alongY([&](float* line, bool hasNext, float* spare) {
        lines_.inverse(alongY_.tables(), line, spare,
                       {line + layout_.bundle, layout_.bundle, hasNext ? 1 : 0});
        // Rows share their transform in pairs, so those that are left over must hold numbers.
        clearRows(line, paddedRows);
      });
    }
    const Fraction<double> sums = parallelSum(
        paddedRows / layout_.rowsInBlock(),
        [&](std::int64_t block) { return runOnRows(pass, block * layout_.rowsInBlock(), z); });
    if (pass.feedsNextPass) {
      alongY([&](float* line, bool hasNext, float* spare) {
        clearRows(line, grid_.y);
        lines_.forward(alongY_.tables(), line, spare,
                       {line + layout_.bundle, layout_.bundle, hasNext ? 1 : 0});
      });
    }
    return sums;
  }

  Fraction<double> runOnRows(const Pass& pass, std::int64_t firstRow, std::int64_t z) {
    const std::int64_t pitch = pitchFor(grid_.x);
    const std::int64_t floats = pitch * layout_.rowsInBlock();
    float* const spectra = plane(z) + firstRow * layout_.sample;
    float* const line = scratchFloats(2 * floats + alongX_.spareLength() * layout_.sample);
    float* const rows = line + floats;
    float* const spare = rows + floats;
    const std::int64_t count = std::min(layout_.rowsInBlock(), pass.rows.y - firstRow);
    const bool hasInput = pass.input != Pass::Input::None;
    const Int3 origin{0, static_cast<int>(firstRow), static_cast<int>(z)};

    if (hasInput) {
      lines_.joinSpectra(alongX_.tables(), spectra, layout_.bundle, line);
      lines_.inverse(alongX_.tables(), line, spare, operandOf(pass.step, 0, origin, count));
      lines_.lineToRows(line, rows, pitch, grid_.x);
    }
    std::fill(rows + (hasInput ? count * pitch : 0), rows + floats, 0.0F);
    Fraction<double> sums;
    for (int y = 0; y < count; ++y) {
      sums += runStepOnRow(pass.step, std::span(rows + y * pitch, grid_.x), origin.y + y, origin.z);
    }
    if (pass.feedsNextPass) {
      const std::int64_t next = std::min(count, pass.rows.y - firstRow - count);
      lines_.rowsToLine(rows, pitch, line, grid_.x);
      lines_.forward(alongX_.tables(), line, spare,
                     operandOf(pass.step, 1, origin + Int3{0, static_cast<int>(count), 0}, next));
      lines_.splitSpectra(alongX_.tables(), line, spectra, layout_.bundle);
    }
    return sums;
  }

  Int3 grid_;
  const LineKernels& lines_;
  Layout layout_;
  LinePlan alongX_;
  LinePlan alongY_;
  LinePlan alongZ_;
  Buffer spectrum_;
  Otfs otf_;
  Otfs backOtf_;
  int filledPlanes_ = 0;  ///< The planes beyond stand for zeros.
};

}  // namespace

std::unique_ptr<Convolver> makeCpuConvolver(Index3 grid, std::span<const Volume> kernels,
                                            Index3 centre, const LineKernels& lines) {
  return std::make_unique<CpuConvolver>(grid, kernels, centre, lines);
}

std::int64_t cpuConvolverBytes(Index3 grid, int kernels) {
  const Layout layout(grid, lineKernels().lanes());
  return layout.spectrumBytes + kernels * layout.otfBytes;
}

}  // namespace limpid
