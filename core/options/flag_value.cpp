#include "core/options/flag_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "core/base/controls.h"
#include "core/base/errors.h"
#include "core/io/units.h"

namespace limpid {
namespace {

template <class Number>
Number parse(const FlagValue& value, std::string_view part) {
  Number number{};
  part.remove_prefix(part.starts_with('+') ? 1 : 0);
  const char* end = std::to_address(part.end());
  const auto parsed = std::from_chars(std::to_address(part.begin()), end, number);
  value.expect(parsed.ec == std::errc() && parsed.ptr == end);
  return number;
}

}  // namespace

void FlagValue::expect(bool holds) const {
  if (!holds) {
    const std::string start = flag.name.empty() ? "Give" : controlFor(flag.name) + " takes";
    throw UsageError(fmt::format("{} {}, not \"{:.60}\".", start, form, flag.text));
  }
}

std::vector<std::string_view> FlagValue::split(std::string_view part, char separator) const {
  std::vector<std::string_view> pieces;
  for (const auto piece : std::views::split(part, separator)) {
    std::string_view trimmed(piece.begin(), piece.end());
    trimmed.remove_prefix(std::min(trimmed.find_first_not_of(' '), trimmed.size()));
    pieces.push_back(trimmed.substr(0, trimmed.find_last_not_of(' ') + 1));
  }
  expect(!pieces.empty());
  return pieces;
}

std::vector<std::string_view> FlagValue::split(std::string_view part, char separator,
                                               std::size_t count) const {
  std::vector<std::string_view> pieces = split(part, separator);
  expect(pieces.size() == count);
  return pieces;
}

double FlagValue::number(std::string_view part) const {
  return parse<double>(*this, part);
}

int FlagValue::wholeNumber(std::string_view part) const {
  return parse<int>(*this, part);
}

double parseNumber(const GivenFlag& flag) {
  return FlagValue{flag, "a number such as 0.5"}.number(flag.text);
}

int parseWholeNumber(const GivenFlag& flag) {
  return FlagValue{flag, "a whole number such as 20"}.wholeNumber(flag.text);
}

std::int64_t parseBytes(const GivenFlag& flag) {
  constexpr double kMostBytes = 1e18;
  const FlagValue value{flag, "a size such as 512M or 1.5G, with a point for decimals"};
  std::string text = toLowerCase(flag.text);
  const auto drop = [&](std::string_view ending) {
    const bool found = text.ends_with(ending);
    text.resize(text.size() - (found ? ending.size() : 0));
    return found;
  };
  drop("b");
  drop("i");
  const int power = drop("k") ? 1 : drop("m") ? 2 : drop("g") ? 3 : drop("t") ? 4 : 0;
  drop(" ");
  const double bytes = value.number(text) * std::pow(1024, power);
  value.expect(bytes >= 1 && bytes <= kMostBytes);
  return std::llround(bytes);
}

Box parseBox(const GivenFlag& flag) {
  const FlagValue value{flag, "X0:X1,Y0:Y1,Z0:Z1, such as 0:256,0:256,10:40"};
  Box box;
  for (const int axis : kAxes) {
    const auto ends = value.split(value.split(flag.text, ',', 3)[axis], ':', 2);
    box.origin[axis] = value.wholeNumber(ends[0]);
    box.extent[axis] = value.wholeNumber(ends[1]) - box.origin[axis];
  }
  return box;
}

Index3 parseExtent(const GivenFlag& flag) {
  const FlagValue value{flag, "X,Y,Z, each 1 or more, such as 512,512,128"};
  Index3 extent;
  for (const int axis : kAxes) {
    extent[axis] = value.wholeNumber(value.split(flag.text, ',', 3)[axis]);
    value.expect(extent[axis] > 0);
  }
  return extent;
}

}  // namespace limpid
