#include "core/io/layout.h"

#include <fmt/format.h>

#include <cmath>

#include "core/io/unread_formats.h"

namespace limpid {

DataFile::DataFile(const InputFile& file)
    : path(file.path()), size(file.size()), modified(file.modified()) {}

Layout::Layout(std::string formatName, const InputFile& file)
    : files{DataFile(file)}, contents{.format = std::move(formatName), .files = {file.path()}} {}

void Layout::doubt(std::string_view text, bool warning) {
  doubts.push_back(
      {.text = fmt::format("{} If that is wrong, set the axes (Read as, or --axes).", text),
       .warning = warning});
}

void Layout::readOptional(std::string_view subject, const std::function<void()>& read) {
  try {
    read();
  } catch (const BadFile&) {
    warn(fmt::format("The file's record of {} is damaged, and was left out.", subject));
  }
}

std::size_t Layout::chooseSeries(const Reading& reading, std::size_t usual) {
  const std::int64_t count = std::max<std::int64_t>(std::ssize(contents.series), 1);
  contents.chosenSeries = reading.series.value_or(usual + 1);
  if (contents.chosenSeries < 1 || contents.chosenSeries > count) {
    throw BadFile(fmt::format("it has {} series, and none with the number {}. They count from 1.",
                              count, contents.chosenSeries));
  }
  return contents.chosenSeries - 1;
}

Layout fileLayout(const std::filesystem::path& path, const Reading& reading) {
  refuseKnownExtension(path);
  InputFile file(path);
  if (file.size() == 0) {
    throw BadFile("the file is empty. Copy or export it again.");
  }
  for (const auto reader : {tiffLayout, mrcLayout, omeCompanionLayout}) {
    if (std::optional<Layout> layout = reader(file, reading)) {
      if (layout->contents.series.empty()) {
        layout->chooseSeries(reading);
      }
      if (reading.level < 0 || reading.level >= layout->contents.levels) {
        throw BadFile(fmt::format("it has no level {}. Its last is {}; 0 is full size.",
                                  reading.level, layout->contents.levels - 1));
      }
      return std::move(*layout);
    }
  }
  refuseKnownSignature(file);
  throw BadFile::unsupported("it is not a TIFF file, nor MRC or DeltaVision");
}

std::optional<double> evenStep(const std::vector<double>& positions) {
  constexpr double kStageJitter = 0.2;
  if (positions.size() < 2) {
    return std::nullopt;
  }
  const double step = (positions.back() - positions.front()) / (positions.size() - 1);
  for (std::size_t i = 1; i < positions.size(); ++i) {
    if (!(std::abs(positions[i] - positions[i - 1] - step) < kStageJitter * std::abs(step))) {
      return std::nullopt;
    }
  }
  return std::abs(step);
}

}  // namespace limpid
