#include "core/picture/figure_files.h"

#include <fmt/format.h>

#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/io/output_names.h"
#include "core/io/stack_file.h"

namespace limpid {
namespace {

std::filesystem::path numberedName(const FigureFiles& files, std::int64_t index,
                                   std::int64_t count) {
  if (files.through == Through::Nothing) {
    return files.path;
  }
  const std::size_t digits = std::max<std::size_t>(fmt::to_string(count).size(), 3);
  std::filesystem::path name = files.path.parent_path() / files.path.stem();
  name += fmt::format("-{}{:0{}}", files.through == Through::Z ? 'z' : 't', index + 1, digits);
  return name += files.path.extension();
}

/// Both end in .tif, so a slip would replace data with a picture.
void refuseStackAsPicture(const std::filesystem::path& name) {
  if (!hasStackExtension(name) || !exists(name)) {
    return;
  }
  StackInfo stack;
  try {
    stack = openStack(name, {.plain = true})->info();
  } catch (const Error&) {
    return;
  }
  if (stack.extent.z * stack.timePoints > 1 || stack.channels < 3 ||
      stack.type != SampleType::UInt8) {
    throw Error(fmt::format("{} holds data, and is not replaced by a picture. Choose another name.",
                            quotePath(name)));
  }
}

}  // namespace

void requireSeries(const FigureSettings& settings, Through through) {
  if (through == Through::Z && (settings.projects || settings.view < FigureView::Xy)) {
    throw UsageError(
        "This view is the same for every Z. Choose the XY slice, without a projection.");
  }
}

std::vector<std::filesystem::path> saveFigures(std::span<const FigureSide> sides,
                                               FigureSettings settings, const FigureFiles& files,
                                               const Observer& observer) {
  requirePictureName(files.path);
  requireSeries(settings, files.through);
  const bool throughZ = files.through == Through::Z;
  const StackInfo& stack = sides.back().source->info();
  const Box box =
      intersection(settings.region.value_or(wholeBox(stack.extent)), wholeBox(stack.extent));
  const std::int64_t first = throughZ ? box.origin.z : 0;
  const std::int64_t count = throughZ ? std::max<std::int64_t>(box.extent.z, 1)
                             : files.through == Through::Time ? stack.timePoints
                                                              : 1;
  auto names = tabulated(
      count, [&](std::int64_t index) { return numberedName(files, first + index, first + count); });
  for (const std::filesystem::path& name : names) {
    for (const FigureSide& side : sides) {
      refuseInputAsOutput(name, files.inputs, side.source.get());
    }
    requireFreeName(name, files.ifExists);
    refuseStackAsPicture(name);
  }
  for (std::int64_t index = 0; index < count; ++index) {
    throwIfCancelled(observer.stop);
    if (files.through != Through::Nothing) {
      (throughZ ? settings.at.z : settings.time) = first + index;
    }
    writePicture(drawFigure(sides, settings, observer.stop), names[index], files.ifExists);
    observer.progress((index + 1.0) / count);
  }
  return names;
}

}  // namespace limpid
