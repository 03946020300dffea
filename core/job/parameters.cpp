#include "core/job/parameters.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.h"

namespace limpid::parameters {

void Number::check(double value) const {
  const bool inRange = value >= least && value <= most;  // False for NaN.
  if (!inRange) {
    throw UsageError(
        fmt::format("{} must be from {:g} to {:g}, not {:g}.", name, least, most, value));
  }
}

std::size_t indexOfOption(const Parameter& parameter, std::span<const std::string_view> options,
                          std::string_view option) {
  const auto found = std::ranges::find(options, option);
  if (found == options.end()) {
    std::string list;
    for (const std::string_view each : options) {
      list += fmt::format("{}{}", list.empty() ? "" : each == options.back() ? " or " : ", ", each);
    }
    throw UsageError(fmt::format("{} must be {}, not \"{}\".", parameter.name, list, option));
  }
  return found - options.begin();
}

}  // namespace limpid::parameters
