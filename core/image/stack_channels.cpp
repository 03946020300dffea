#include "core/image/stack_channels.h"

#include <fmt/format.h>

#include "core/base/errors.h"

namespace limpid {

std::vector<std::int64_t> fluorescentChannels(const StackInfo& stack) {
  std::vector<std::int64_t> channels;
  for (std::int64_t channel = 0; channel < stack.channels; ++channel) {
    if (!stack.channel(channel).isTransmitted()) {
      channels.push_back(channel);
    }
  }
  return channels;
}

void requireChannel(const StackInfo& stack, std::int64_t channel) {
  if (channel < 0 || channel >= stack.channels) {
    throw UsageError(
        fmt::format("There is no channel {}: the stack has {}.", channel + 1, stack.channels));
  }
}

void requireTimePoint(const StackInfo& stack, std::int64_t time) {
  if (time < 0 || time >= stack.timePoints) {
    throw UsageError(
        fmt::format("There is no time point {}: the stack has {}.", time + 1, stack.timePoints));
  }
}

}  // namespace limpid
