#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace limpid {

/// Empty unless the amount is finite and positive and the unit is a spelling that we know.
std::optional<double> toMicrometres(std::optional<double> amount, std::string_view unit);
std::optional<double> toSeconds(std::optional<double> amount, std::string_view unit);

/// The number that is all of `text`, if it is finite.
std::optional<double> toNumber(std::string_view text);

/// Empty unless it is finite and above zero. Files write 0 or -1 for what they do not know.
std::optional<double> ifPositive(std::optional<double> amount);

/// For names and units, whose case says nothing. Only ASCII letters change.
std::string toLowerCase(std::string_view text);

}  // namespace limpid
