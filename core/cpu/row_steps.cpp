#include "core/cpu/row_steps.h"

#include "core/cpu/vector_clones.h"

namespace limpid {
namespace {

template <int Width, class AnyStep>
Fraction<float> runLanes(const AnyStep& step, float* row, int end, Int3 at) {
  LaneSums<Width> sums;
  for (; at.x < end; at.x += Width) {
    storeLanes(step(loadLanes<Width>(row + at.x), at, sums), row + at.x);
  }
  return addLanes(sums);
}

// The step is a copy, so that the compiler knows that no store can change it.
template <class AnyStep>
LIMPID_VECTOR_CLONES Fraction<float> runRow(AnyStep step, float* row, int length, int y, int z) {
  const int whole = length / kCpuLanes * kCpuLanes;
  const Fraction<float> most = runLanes<kCpuLanes>(step, row, whole, {0, y, z});
  const Fraction<float> rest = runLanes<1>(step, row, length, {whole, y, z});
  return {most.numerator + rest.numerator, most.denominator + rest.denominator};
}

}  // namespace

Fraction<float> runStepOnRow(const Step& step, std::span<float> row, int y, int z) {
  return std::visit(
      [&](const auto& chosen) {
        return runRow(chosen, row.data(), static_cast<int>(row.size()), y, z);
      },
      step);
}

}  // namespace limpid
