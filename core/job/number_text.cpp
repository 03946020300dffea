#include "core/job/number_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <fstream>
#include <iterator>
#include <optional>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace limpid {
namespace {

using Row = std::vector<double>;
using Words = std::vector<std::string_view>;

constexpr std::string_view kSeparators = " \t,;[](){}\"'";

Words split(std::string_view text, std::string_view separators) {
  Words words;
  for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, at);
    words.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return words;
}

/// Without the characters that word processors and Windows add.
std::string plainText(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw UsageError("It is not text in UTF-8. Save it as plain text or CSV.");
  }
  std::string plain(text);
  for (const auto& [from, to] :
       std::initializer_list<std::pair<std::string_view, char>>{{"\uFEFF", ' '},
                                                                {"\u00A0", ' '},
                                                                {"\u2212", '-'},
                                                                {"\r\r\n", '\n'},
                                                                {"\r\n", '\n'},
                                                                {"\r", '\n'}}) {
    std::string replaced;
    std::size_t done = 0;
    for (std::size_t at = plain.find(from); at != std::string::npos; at = plain.find(from, done)) {
      replaced.append(plain, done, at - done).push_back(to);
      done = at + from.size();
    }
    plain = replaced.append(plain, done);
  }
  return plain;
}

constexpr std::string_view kBlanks = " \t";
constexpr const char* kAbridged = "\"...\" stands for numbers that are left out. Write them all.";

bool isBlankText(std::string_view text) {
  return text.find_first_not_of(kBlanks) == std::string_view::npos;
}

bool isAsciiLetter(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

/// "%" starts MATLAB's comments, but is also a unit.
void refusePercentages(std::string_view line) {
  const std::size_t at = line.find('%');
  const std::size_t last = line.substr(0, at).find_last_not_of(kBlanks);
  if (at != std::string_view::npos && last != std::string_view::npos && line[last] >= '0' &&
      line[last] <= '9' &&
      (last + 1 == at || std::ranges::none_of(line.substr(at), isAsciiLetter))) {
    throw UsageError("The numbers seem to be percentages. Write 0.25, not 25%.");
  }
}

std::string_view withoutComment(std::string_view line) {
  line = line.substr(0, std::min(line.find('#'), line.find("//")));
  refusePercentages(line);
  return line.substr(0, line.find('%'));
}

/// "..." at the end of a line continues it in MATLAB. Anywhere else it is an ellipsis.
std::string_view withoutContinuation(std::string_view line) {
  const std::size_t at = line.find("...");
  if (at != std::string_view::npos &&
      (isBlankText(line.substr(0, at)) || !isBlankText(line.substr(at + 3)))) {
    throw UsageError(kAbridged);
  }
  return line.substr(0, at);
}

/// Without its comment, and without the code around a NumPy or MATLAB array.
std::string_view numbersOf(std::string_view line) {
  for (const std::string_view failure :
       {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"}) {
    if (line.find(failure) == line.find('#') && line.find('#') != std::string_view::npos) {
      throw UsageError(fmt::format("A cell holds the spreadsheet's error {}.", failure));
    }
  }
  line = withoutContinuation(withoutComment(line));
  line = line.substr(0, line.find("dtype"));
  for (const std::string_view opening : {"=", "array", "matrix("}) {
    if (const std::size_t at = line.find(opening); at != std::string_view::npos) {
      line.remove_prefix(at + opening.size());
    }
  }
  return line;
}

std::optional<double> numberIn(std::string_view word) {
  word.remove_prefix(word.starts_with('+') ? 1 : 0);
  double value = 0;
  const char* end = std::to_address(word.end());
  const auto parsed = std::from_chars(std::to_address(word.begin()), end, value);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(value) : std::nullopt;
}

/// "0,5 1,5" and "0,5;1" are not four and three numbers.
bool hasDecimalCommas(std::string_view line) {
  const Words cells = split(line, " \t;[]\"");
  const auto isDecimal = [](std::string_view cell) { return split(cell, ",").size() == 2; };
  return cells.size() > 1 && line.find('.') == std::string_view::npos &&
         std::ranges::any_of(cells, isDecimal) &&
         std::ranges::none_of(cells,
                              [](std::string_view cell) { return split(cell, ",").size() > 2; });
}

/// Cells whose meaning would be lost with the marks around them.
void refuseOddCells(std::string_view line) {
  std::string cells(line);
  std::erase(cells, ' ');
  cells.erase(cells.find_last_not_of(kSeparators) + 1);
  const std::size_t first = cells.find_first_not_of(kSeparators);
  if (cells.find(",,", first) != std::string::npos ||
      cells.find(";;", first) != std::string::npos) {
    throw UsageError("A cell is empty. Write 0 if that is meant.");
  }
  for (const std::string_view cell : split(line, " \t,;\"")) {
    if (cell.starts_with('(') && cell.ends_with(')')) {
      throw UsageError(fmt::format("Write \"{:.40}\" without brackets, with its sign.", cell));
    }
  }
}

Row readRow(std::string_view text) {
  Row row;
  for (const std::string_view word : split(text, kSeparators)) {
    const std::optional<double> number = numberIn(word);
    if (!number || !std::isfinite(*number)) {
      throw UsageError(fmt::format("\"{:.40}\" is not a {}number.", word, number ? "finite " : ""));
    }
    row.push_back(*number);
  }
  return row;
}

void addRows(std::string_view line, std::vector<Row>& rows) {
  if (hasDecimalCommas(line)) {
    throw UsageError("The numbers seem to have decimal commas. Write 0.5, not 0,5.");
  }
  refuseOddCells(line);
  // Semicolons end MATLAB's rows, but a spreadsheet's cells.
  const bool endRows = std::ranges::any_of(
      split(line, ";"), [](std::string_view part) { return split(part, kSeparators).size() > 1; });
  for (const std::string_view part : split(line, endRows ? ";]" : "")) {
    if (Row row = readRow(part); !row.empty()) {
      rows.push_back(std::move(row));
    }
  }
}

/// Unlike a mistyped number, or a mark for a missing one.
bool canNameColumn(std::string_view word) {
  constexpr std::array<std::string_view, 6> kMissing{"n/a",  "n.a.", "na",
                                                     "null", "none", "missing"};
  // In UTF-8, dashes, fractions and full-width digits start with these bytes.
  constexpr std::string_view kSymbolStarts = "\xC2\xE2\xEF";
  const auto isWord = [&](std::string_view mark) {
    return std::ranges::equal(word, mark, {}, [](unsigned char c) { return std::tolower(c); });
  };
  const char first = word.front();
  const bool otherScript = static_cast<unsigned char>(first) > 0x7F &&
                           kSymbolStarts.find(first) == std::string_view::npos;
  return (isAsciiLetter(first) || otherScript) && std::ranges::none_of(kMissing, isWord);
}

bool isHeading(std::string_view line) {
  const Words words = split(line, kSeparators);
  return std::ranges::any_of(words, canNameColumn) &&
         std::ranges::none_of(words,
                              [](std::string_view word) { return numberIn(word).has_value(); });
}

/// A spreadsheet saves a column's empty cell as an empty line. Those beside a comment are layout.
void refuseGapsInColumn(std::string_view typed) {
  const std::string text = plainText(typed);
  std::size_t gap = 0;
  bool afterComment = false;
  for (std::size_t at = 0, number = 1; at < text.size(); ++number) {
    const std::string_view line = std::string_view(text).substr(at, text.find('\n', at) - at);
    at += line.size() + 1;
    if (split(line, " \t,;\"").empty()) {
      gap = afterComment ? 0 : number;
      continue;
    }
    afterComment = split(numbersOf(line), kSeparators).empty();
    if (gap > 0 && !afterComment && !isHeading(numbersOf(line))) {
      throw UsageError(fmt::format(
          "Line {}: A cell is empty. Write 0 if that is meant, or remove the line.", gap));
    }
    gap = 0;
  }
}

std::vector<Row> readRows(std::string_view typed) {
  const std::string text = plainText(typed);
  const Words lines = split(text, "\n");
  std::vector<Row> rows;
  for (const std::string_view& line : lines) {
    try {
      if (&line == &lines.back() && withoutComment(line).find("...") != std::string_view::npos) {
        throw UsageError(kAbridged);
      }
      if (!rows.empty() || &line == &lines.back() || !isHeading(numbersOf(line))) {
        addRows(numbersOf(line), rows);
      }
    } catch (const UsageError& error) {
      const auto number = 1 + std::ranges::count(text.substr(0, line.data() - text.data()), '\n');
      throw lines.size() == 1 ? error
                              : UsageError(fmt::format("Line {}: {}", number, error.what()));
    }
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
  if (rows.size() > 1 && !wrapped &&
      std::ranges::any_of(rows, [](const Row& row) { return row.size() > 1; })) {
    throw UsageError(fmt::format(
        "There are {} rows of numbers. Give one row or one column, with points for decimals.",
        rows.size()));
  }
  if (rows.size() > 1 && !wrapped) {
    refuseGapsInColumn(text);
  }
  return joined(rows);
}

std::vector<Affine> parseMatrixList(std::string_view text) {
  const std::vector<Row> rows = readRows(text);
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

std::string readNumberFile(const std::filesystem::path& path) {
  constexpr std::uintmax_t kMostBytes = 16 << 20;
  std::error_code failure;
  if (std::filesystem::file_size(path, failure) > kMostBytes && !failure) {
    throw Error(fmt::format("{} is larger than {}, too large for a file of numbers.",
                            quotePath(path), formatBytes(kMostBytes)));
  }
  std::ifstream file(path, std::ios::binary);
  if (failure || !file) {
    throw Error(fmt::format("Cannot read {}: {}.", quotePath(path),
                            failure ? failure.message() : "it cannot be opened"));
  }
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace limpid
