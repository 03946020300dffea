#include "core/io/layout.h"

#include <cmath>

#include "core/io/unread_formats.h"

namespace limpid {

DataFile::DataFile(const InputFile& file)
    : path(file.path()), size(file.size()), modified(file.modified()) {}

Layout::Layout(std::string formatName, const InputFile& file)
    : Description{.contents = {.format = std::move(formatName), .files = {file.path()}}},
      files{DataFile(file)} {}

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
      layout->requireLevel(reading);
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
