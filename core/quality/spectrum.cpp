#include "core/quality/spectrum.h"

#include "core/base/parallel.h"
#include "core/cpu/fftw_plan.h"

namespace limpid {
namespace {

void transformAlong(int axis, Index3 extent, std::vector<Complex>& samples) {
  const Index3 strides{1, extent.x, extent.x * extent.y};
  const int inner = axis == 0 ? 1 : 0;
  const int outer = axis == 2 ? 1 : 2;
  const std::int64_t length = extent[axis];
  const FftwPlan plan(length, FftwPlan::Direction::Forward);
  parallelFor(extent[outer], [&](std::int64_t sheet) {
    const auto bytes = length * static_cast<std::int64_t>(sizeof(Complex));
    const std::array memory{allocateHostMemory(bytes), allocateHostMemory(bytes)};
    auto* from = reinterpret_cast<Complex*>(memory[0].get());
    auto* to = reinterpret_cast<Complex*>(memory[1].get());
    for (std::int64_t line = 0; line < extent[inner]; ++line) {
      Complex* first = &samples[sheet * strides[outer] + line * strides[inner]];
      for (std::int64_t i = 0; i < length; ++i) {
        from[i] = first[i * strides[axis]];
      }
      plan(from, to);
      for (std::int64_t i = 0; i < length; ++i) {
        first[i * strides[axis]] = to[i];
      }
    }
  });
}

}  // namespace

std::vector<Complex> spectrumOf(const Volume& volume) {
  std::vector<Complex> samples(volume.voxels().begin(), volume.voxels().end());
  for (const int axis : kAxes) {
    transformAlong(axis, volume.extent(), samples);
  }
  return samples;
}

}  // namespace limpid
