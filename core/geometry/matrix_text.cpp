#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "core/base/errors.h"
#include "core/geometry/affine.h"

namespace limpid {
namespace {

using Row = std::array<double, 4>;

double parseNumber(std::string_view word, int line) {
  const std::string_view digits = word.substr(word.starts_with('+') ? 1 : 0);
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size() || !std::isfinite(number)) {
    const bool plain = std::ranges::all_of(word, [](char c) { return c > ' ' && c <= '~'; });
    throw UsageError(
        plain ? fmt::format("Line {} has \"{:.40}\" where a finite number should be.", line, word)
              : fmt::format("Line {} has characters that are not plain digits and signs. Retype "
                            "it, and save the file as UTF-8 text.",
                            line));
  }
  return number;
}

std::vector<double> parseLine(std::string_view text, int line) {
  constexpr std::string_view kBetween = " \t,;[](){}\"";
  text = text.substr(0, text.find('#'));
  std::vector<double> numbers;
  for (std::size_t start = 0; (start = text.find_first_not_of(kBetween, start)) != text.npos;) {
    const std::size_t end = std::min(text.find_first_of(kBetween, start), text.size());
    numbers.push_back(parseNumber(text.substr(start, end - start), line));
    start = end;
  }
  // Any other count could be decimal commas, which would otherwise pass for more rows.
  if (const auto count = numbers.size(); count != 0 && count != 4 && count != 12 && count != 16) {
    throw UsageError(fmt::format(
        "Line {} has {} numbers. Give a row of 4, or a whole matrix of 12 or 16, and write "
        "decimals with a point.",
        line, count));
  }
  return numbers;
}

std::vector<Row> parseRows(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  text.remove_prefix(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  std::vector<Row> rows;
  for (int line = 1; !text.empty(); ++line) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::vector<double> numbers = parseLine(text.substr(0, end), line);
    for (std::size_t i = 0; i < numbers.size(); i += 4) {
      rows.push_back({numbers[i], numbers[i + 1], numbers[i + 2], numbers[i + 3]});
    }
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return rows;
}

/// Allows for the rounding that inverting a 4 x 4 matrix leaves.
bool isClosingRow(const Row& row) {
  return std::abs(row[0]) + std::abs(row[1]) + std::abs(row[2]) + std::abs(row[3] - 1) < 1e-6;
}

}  // namespace

std::vector<Affine> parseMatrices(std::string_view text) {
  const std::vector<Row> rows = parseRows(text);
  // No matrix that can be inverted starts with 0 0 0 1.
  const std::size_t height = rows.size() > 3 && isClosingRow(rows[3]) ? 4 : 3;
  if (rows.empty() || rows.size() % height != 0) {
    throw UsageError(fmt::format(
        "There are {} rows of numbers. A matrix has 3 rows, or 4 of which the last is 0 0 0 1.",
        rows.size()));
  }
  std::vector<Affine> matrices;
  for (std::size_t first = 0; first < rows.size(); first += height) {
    matrices.push_back({{rows[first], rows[first + 1], rows[first + 2]}});
    try {
      if (height == 4 && !isClosingRow(rows[first + 3])) {
        throw UsageError("The matrix's last row must be 0 0 0 1.");
      }
      inverse(matrices.back());
    } catch (const UsageError& error) {
      throw UsageError(rows.size() == height
                           ? std::string(error.what())
                           : fmt::format("Matrix {}: {}", matrices.size(), error.what()));
    }
  }
  return matrices;
}

}  // namespace limpid
