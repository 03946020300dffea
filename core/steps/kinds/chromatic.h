#pragma once

#include <vector>

#include "core/image/stack.h"
#include "core/ops/geometry/channel_offset.h"
#include "core/ops/geometry/resampling.h"
#include "core/steps/step_kind.h"

namespace limpid::step {

struct Chromatic {
  static constexpr std::string_view kName = "chromatic";

  /// How the planes ran that the offsets hold for.
  enum class Scan { LikeTheStack, IntoSample, ToCoverslip };

  std::vector<ChannelOffset> offsets;
  Scan scan = Scan::LikeTheStack;
  /// Linear would blur the channels that move, and so not the reference.
  Interpolation interpolation = Interpolation::Cubic;

  bool operator==(const Chromatic&) const = default;

  static StepKind describe();

  /// One for each channel: by its emission if both it and the offsets have one, and otherwise in
  /// order. Throws UsageError if a fluorescent channel has none.
  std::vector<ChannelOffset> offsetsFor(const StackInfo& stack) const;

  void reshape(const StackInfo& stack) const;
  Stage fit(const Fitting& to) const;
};

}  // namespace limpid::step
