#include "app/cli/flag_values.h"

#include <fmt/format.h>

#include <charconv>
#include <ranges>
#include <vector>

#include "core/base/errors.h"
#include "core/job/parameters.h"

namespace limpid::cli {
namespace {

struct Value {
  std::string_view flag;
  std::string_view form;
  std::string_view text;

  void expect(bool holds) const {
    if (!holds) {
      throw UsageError(fmt::format("--{} takes {}, not \"{}\".", flag, form, text));
    }
  }

  std::vector<std::string_view> split(std::string_view part, char separator,
                                      std::size_t count) const {
    std::vector<std::string_view> pieces;
    for (const auto piece : std::views::split(part, separator)) {
      std::string_view trimmed(piece.begin(), piece.end());
      trimmed.remove_prefix(std::min(trimmed.find_first_not_of(' '), trimmed.size()));
      pieces.push_back(trimmed.substr(0, trimmed.find_last_not_of(' ') + 1));
    }
    expect(pieces.size() == count);
    return pieces;
  }

  template <class Number>
  Number number(std::string_view part) const {
    Number value{};
    const char* end = std::to_address(part.end());
    const auto parsed = std::from_chars(std::to_address(part.begin()), end, value);
    expect(parsed.ec == std::errc() && parsed.ptr == end);
    return value;
  }
};

}  // namespace

double parseNumber(std::string_view flag, std::string_view text) {
  return Value{flag, "a number such as 0.5", text}.number<double>(text);
}

int parseWholeNumber(std::string_view flag, std::string_view text) {
  return Value{flag, "a whole number such as 20", text}.number<int>(text);
}

PNorm parsePNorm(std::string_view text) {
  const Value value{parameters::kPNorm.name, "P:WEIGHT, such as 0.8:0.002", text};
  const auto parts = value.split(text, ':', 2);
  return {.p = value.number<double>(parts[0]), .weight = value.number<double>(parts[1])};
}

VoxelSize parseVoxelSize(std::string_view text) {
  const Value value{parameters::kVoxelSize.name, "X,Y,Z in micrometres, such as 0.1,0.1,0.3", text};
  const auto sides = value.split(text, ',', 3);
  VoxelSize size;
  for (const int axis : kAxes) {
    if (!sides[axis].empty()) {
      size[axis] = value.number<double>(sides[axis]);
    }
  }
  return size;
}

Box parseRegion(std::string_view text) {
  const Value value{parameters::kRegion.name, "X0:X1,Y0:Y1,Z0:Z1, such as 0:256,0:256,10:40", text};
  Box region;
  for (const int axis : kAxes) {
    const auto ends = value.split(value.split(text, ',', 3)[axis], ':', 2);
    region.origin[axis] = value.number<int>(ends[0]);
    region.extent[axis] = value.number<int>(ends[1]) - region.origin[axis];
  }
  return region;
}

Index3 parseGrid(std::string_view text) {
  const Value value{"grid", "X,Y,Z, each 1 or more, such as 512,512,128", text};
  Index3 grid;
  for (const int axis : kAxes) {
    grid[axis] = value.number<int>(value.split(text, ',', 3)[axis]);
    value.expect(grid[axis] > 0);
  }
  return grid;
}

}  // namespace limpid::cli
