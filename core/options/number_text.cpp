#include "core/options/number_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <ranges>
#include <regex>
#include <utility>

#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/io/units.h"

namespace limpid {
namespace {

using Row = std::vector<double>;
using Words = std::vector<std::string_view>;

constexpr std::string_view kSeparators = " \t\r,;[]\"";

Words split(std::string_view text, std::string_view separators) {
  Words words;
  for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, at);
    words.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return words;
}

/// What only looks like a comment stays, to be refused: "25%", "25 %" and a spreadsheet's "#N/A".
std::string_view withoutComment(std::string_view line) {
  const std::size_t at = std::min(line.find_first_of("#%"), line.find("//"));
  const std::string_view rest = line.substr(std::min(at, line.size()));
  const auto starts = [&](std::string_view text) { return rest.starts_with(text); };
  const bool isUnit = starts("%") && at > 0 && !split(line.substr(0, at), kSeparators).empty() &&
                      std::ranges::none_of(rest, [](unsigned char c) { return std::isalpha(c); });
  constexpr std::array kErrors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return isUnit || std::ranges::any_of(kErrors, starts) ? line : line.substr(0, at);
}

std::optional<double> numberIn(std::string_view word) {
  word.remove_prefix(word.starts_with('+') ? 1 : 0);
  double value = 0;
  const char* end = std::to_address(word.end());
  const auto parsed = std::from_chars(std::to_address(word.begin()), end, value);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(value) : std::nullopt;
}

/// Names columns, unlike a mistyped number or a mark for a missing one.
bool isHeading(const Words& words) {
  constexpr std::array<std::string_view, 5> kMissing{"n/a", "n.a.", "na", "null", "none"};
  const std::string_view word = words.front();
  const bool inOtherScript = static_cast<unsigned char>(word.front()) > 0x7F &&
                             word.find_first_of("0123456789") > word.size() &&
                             !word.starts_with("\xEF");  // Full-width digits.
  return (std::isalpha(static_cast<unsigned char>(word.front())) != 0 || inOtherScript) &&
         std::ranges::count(kMissing, toLowerCase(words.front())) == 0 &&
         word.find_first_not_of("OolI.0123456789") <
             word.size() &&  // Letters that pass for digits.

         std::ranges::none_of(words, [](auto word) { return numberIn(word).has_value(); });
}

void addRows(std::string_view line, std::vector<Row>& rows) {
  // "0,5 1,5" and "0,5;1" are not four and three numbers.
  const Words cells = split(line, " \t\r;[]\"");
  const auto parts = [](std::string_view cell) { return split(cell, ",").size(); };
  if (cells.size() > 1 && line.find('.') > line.size() &&
      parts(std::ranges::max(cells, {}, parts)) == 2) {
    throw UsageError("The numbers seem to have decimal commas. Write 0.5, not 0,5.");
  }
  if (const std::string_view after = line.substr(std::min(line.rfind(']'), line.size()));
      after.find_first_of("0123456789") < after.find('[')) {
    throw UsageError("Numbers follow a closing bracket. Remove an index such as R's [1].");
  }
  std::string tight(line.substr(0, line.find_last_not_of(kSeparators)));
  std::erase(tight, ' ');
  if (tight.find(",,") < tight.size() || tight.find(";;") < tight.size()) {
    throw UsageError("A cell is empty. Write 0 if that is meant.");
  }
  // Semicolons end MATLAB's rows, but a spreadsheet's cells. Brackets end NumPy's rows.
  const bool endRows = std::ranges::any_of(
      split(line, ";"), [](std::string_view part) { return split(part, kSeparators).size() > 1; });
  for (const std::string_view part : split(line, endRows ? ";]" : "]")) {
    const Row row = mapped(split(part, kSeparators), [](std::string_view word) {
      if (const std::optional<double> number = numberIn(word); number && std::isfinite(*number)) {
        return *number;
      }
      throw UsageError(fmt::format("\"{:.40}\" is not a finite number.", word));
    });
    rows.insert(rows.end(), row.empty() ? 0 : 1, row);
  }
}

/// Of "M = [...]", "array([...])" and "(...)".
std::string_view withoutWrapping(std::string_view text) {
  static const std::regex kOpening(R"((\w{1,40} ?= ?(?=[\[(an]))?((np\.)?array)?(\(|(?=\[)))");
  std::match_results<std::string_view::const_iterator> opening;
  if (!std::regex_search(text.begin(), text.end(), opening, kOpening,
                         std::regex_constants::match_continuous)) {
    return text;
  }
  const std::string_view inside = text.substr(opening.length());
  const std::size_t last = inside.find_last_not_of(" \t\r\n");
  if (!opening.str().ends_with('(')) {
    return inside;
  }
  return last < inside.size() && inside[last] == ')' ? inside.substr(0, last) : text;
}

/// A spreadsheet saves a column's empty cell as an empty line, so such a line gives an empty row,
/// unless it follows a comment.
std::vector<Row> readRows(std::string_view text) {
  if (text.find('\0') < text.size()) {
    throw UsageError("It is not text in UTF-8. Save it as plain text or CSV.");
  }
  text.remove_prefix(text.starts_with("\uFEFF") ? 3 : 0);
  text = withoutWrapping(text);
  std::vector<Row> rows;
  bool afterComment = false;
  bool mayBeHeading = true;
  const std::string lines = std::regex_replace(std::string(text), std::regex("\r{0,2}\n|\r"), "\n");
  for (int number = 1; const auto piece : std::views::split(lines, '\n')) {
    const std::string_view whole(piece.begin(), piece.end());
    const std::string_view line = withoutComment(whole);
    const Words words = split(line, kSeparators);
    afterComment =
        words.empty() && (afterComment || line != whole || whole.find('[') < whole.size());
    try {
      if (words.empty()) {
        rows.resize(rows.size() + (afterComment ? 0 : 1));
      } else if (std::exchange(mayBeHeading, false) && isHeading(words) &&
                 !lines.ends_with(whole)) {
        rows.clear();
      } else {
        addRows(line, rows);
      }
    } catch (const UsageError& error) {
      throw whole == text ? error : UsageError(fmt::format("Line {}: {}", number, error.what()));
    }
    ++number;
  }
  while (!rows.empty() && rows.back().empty()) {
    rows.pop_back();
  }
  return rows;
}

bool isLastRow(const double* row) {
  constexpr double kRounding = 1e-6;
  return std::abs(row[0]) + std::abs(row[1]) + std::abs(row[2]) + std::abs(row[3] - 1) < kRounding;
}

/// How many numbers each matrix has.
std::size_t matrixLength(const std::vector<Row>& rows) {
  const std::size_t width = rows.front().size();
  for (const Row& row : rows) {
    if (row.size() != width || (width != 4 && width != 12 && width != 16)) {
      throw UsageError(fmt::format("Row {} has {}. A matrix has 3 or 4 rows of 4.",
                                   &row - rows.data() + 1, counted(std::ssize(row), "number")));
    }
  }
  if (width != 4) {
    return width;
  }
  if (rows.size() % 4 == 0 && (rows.size() % 3 != 0 || isLastRow(rows[3].data()))) {
    return 16;
  }
  if (rows.size() % 3 != 0) {
    throw UsageError(fmt::format("There {} {}. Each matrix has 3 or 4 rows of 4.",
                                 rows.size() == 1 ? "is" : "are",
                                 counted(std::ssize(rows), "row")));
  }
  return 12;
}

Row joined(const std::vector<Row>& rows) {
  Row all;
  for (const Row& row : rows) {
    all.insert(all.end(), row.begin(), row.end());
  }
  return all;
}

}  // namespace

std::vector<double> parseNumberList(std::string_view text) {
  const std::vector<Row> rows = readRows(text);
  // NumPy wraps a long row, inside one pair of brackets.
  const bool wrapped = std::ranges::count(text, '[') == 1 && text.find(';') > text.find(']');
  const auto filled = std::ssize(rows) - std::ranges::count(rows, Row());
  if (filled > 1 && !wrapped &&
      std::ranges::any_of(rows, [](const Row& row) { return row.size() > 1; })) {
    throw UsageError(fmt::format(
        "There are {} rows of numbers. Give one row or one column, with points for decimals.",
        filled));
  }
  if (filled > 1 && !wrapped && filled < std::ssize(rows)) {
    throw UsageError("A cell is empty. Write 0 if that is meant, or remove the empty line.");
  }
  return joined(rows);
}

std::vector<std::vector<double>> parseNumberRows(std::string_view text) {
  std::vector<Row> rows = readRows(text);
  std::erase(rows, Row());
  return rows;
}

std::vector<Affine> parseMatrixList(std::string_view text) {
  const std::vector<Row> rows = parseNumberRows(text);
  if (rows.empty()) {
    throw UsageError("There are no numbers. A matrix has 3 or 4 rows of 4.");
  }
  const std::size_t length = matrixLength(rows);
  const Row all = joined(rows);
  std::vector<Affine> matrices(all.size() / length);
  for (std::size_t index = 0; index < matrices.size(); ++index) {
    const double* first = &all[index * length];
    if (length == 16 && !isLastRow(first + 12)) {
      throw UsageError(fmt::format(
          "The last row of matrix {} is not 0 0 0 1. If it holds the translation, as in MATLAB's "
          "affine3d, transpose the matrix.",
          index + 1));
    }
    for (const std::ptrdiff_t row : kAxes) {
      std::copy_n(first + 4 * row, 4, matrices[index].rows[row].begin());
    }
  }
  return matrices;
}

}  // namespace limpid
