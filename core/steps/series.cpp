#include "core/steps/series.h"

#include <fmt/format.h>

#include <array>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/image/stack_channels.h"
#include "core/io/units.h"

namespace limpid::step {

std::int64_t lengthOf(Series series, const StackInfo& stack) {
  return series == Series::TimePoints ? stack.timePoints
         : series == Series::Planes   ? stack.extent.z
                                      : stack.channels;
}

std::string_view memberName(Series series) {
  constexpr std::array kNames{"Time point", "Plane", "Channel"};
  return kNames.at(static_cast<std::size_t>(series));
}

void requireOneForEach(std::size_t given, std::string_view things, Series series,
                       const StackInfo& stack) {
  if (static_cast<std::int64_t>(given) != lengthOf(series, stack)) {
    throw UsageError(fmt::format(
        "The {} number {}, and the stack has {}. Give one for each, or say whether they are "
        "for time-points, planes or channels.",
        things, given, counted(lengthOf(series, stack), toLowerCase(memberName(series)))));
  }
}

void requireChannel(int channel, const StackInfo& stack) {
  limpid::requireChannel(stack, channel - 1);
}

}  // namespace limpid::step
