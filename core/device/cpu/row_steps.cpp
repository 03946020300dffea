#include "core/device/cpu/row_steps.h"

#include "core/device/cpu/vector_clones.h"

namespace limpid {
namespace {

/// Takes as many spans of `Width` as the row still holds.
template <int Width, class AnyStep>
void runLanes(const AnyStep& step, std::span<float> row, Int3& at, Fraction<float>& total) {
  if (at.x + Width > std::ssize(row)) {
    return;
  }
  LaneSums<Width> sums;
  for (; at.x + Width <= std::ssize(row); at.x += Width) {
    storeLanes(step(loadLanes<Width>(&row[at.x]), at, sums), &row[at.x]);
  }
  total += addLanes(sums);
}

// The step is a copy, so that the compiler knows that no store can change it.
template <class AnyStep>
LIMPID_VECTOR_CLONES Fraction<float> runRow(AnyStep step, std::span<float> row, Int3 at) {
  Fraction<float> total;
  runLanes<kCpuLanes>(step, row, at, total);
  runLanes<1>(step, row, at, total);
  return total;
}

LIMPID_VECTOR_CLONES void runCells(formulas::SumRatios step, Int3 at) {
  static_assert(formulas::Data::kRowMultiple % kCpuLanes == 0);
  for (; at.x < step.cells.x; at.x += kCpuLanes / formulas::kCellSide) {
    step.operator()<kCpuLanes>(at);
  }
}

void runCells(formulas::SmoothCells step, Int3 at) {
  for (; at.x < step.cells.x; ++at.x) {
    step(at);
  }
}

}  // namespace

Fraction<float> runStepOnRow(const VoxelStep& step, std::span<float> row, int y, int z) {
  return std::visit([&](const auto& chosen) { return runRow(chosen, row, {0, y, z}); }, step);
}

void runStepOnCells(const CellStep& step, int y, int z) {
  std::visit([&](const auto& chosen) { runCells(chosen, {0, y, z}); }, step);
}

Upcoming operandOf(const VoxelStep& step, int which, Int3 origin, std::int64_t rows) {
  if (const auto* update = std::get_if<formulas::Update>(&step); update != nullptr && rows > 0) {
    const float* volume = which == 0 ? update->probe.estimate : update->probe.previous;
    return {volume + offsetOf(origin, update->grid), rows * update->grid.x, 1};
  }
  if (const auto* ratio = std::get_if<formulas::Ratio>(&step); ratio != nullptr && which == 0) {
    const formulas::Data& data = ratio->data;
    const int inFloat = data.isUInt16 ? 2 : 1;
    return {static_cast<const float*>(data.samples) + offsetOf(origin, data.padded) / inFloat,
            rows * data.padded.x / inFloat, 1};
  }
  return {};
}

}  // namespace limpid
