#include "core/batch/page/page_entry.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/mapped.h"
#include "core/engine/file_job.h"
#include "core/engine/raw_stack.h"
#include "core/io/stack_file.h"
#include "core/picture/channel_colours.h"
#include "core/picture/figure.h"
#include "core/quality/auto/job_choice.h"
#include "core/quality/markup.h"
#include "core/quality/verdict.h"
#include "core/recipe/recipe_file.h"
#include "core/recipe/resolve.h"

namespace limpid {
namespace {

std::string thumbnailOf(const std::shared_ptr<const Source>& source, const std::string& name) {
  constexpr Index3 kMostShown{2304, 2304, 64};
  constexpr double kSide = 320;
  const StackInfo& stack = source->info();
  const Index3 extent = intersection(wholeBox(stack.extent), wholeBox(kMostShown)).extent;
  const Index3 rest = stack.extent - extent;
  const Box box{{rest.x / 2, rest.y / 2, rest.z / 2}, extent};
  const double tall = extent.y * sideOf(stack, 1) / (extent.x * sideOf(stack, 0));
  const FigureSettings settings{
      .projects = true,
      .at = box.origin,
      .region = box,
      .voxelSize = stack.voxelSize,
      .width = std::max(static_cast<int>(kSide / std::max(tall, 1.0)), kNarrowestFigure),
      .scaleBar = 0};
  const std::vector<ColourMap> colours = usualColours(stack);
  const FigureSide side{source, mapped(usualChannels(stack), [&](std::int64_t channel) {
                          return FigureChannel{
                              channel,
                              {limitsForFigure(*source, channel, settings), 1, colours[channel]}};
                        })};
  RgbImage image = drawFigure({&side, 1}, settings);
  const double aspect = 1.0 * image.width / image.height;
  return markup::figure(
      Figure{name + (rest == Index3() ? "" : ", the middle of it"), std::move(image), aspect});
}

}  // namespace

std::string picturesOfRow(const BatchRow& row, const Placement& placement) {
  return fmt::format(
      "<div class=\"figures\">\n{}{}</div>\n",
      thumbnailOf(inResultGeometry(openRawStack(row.input, row.output), placement), "Before"),
      thumbnailOf(openStack(row.output), "After"));
}

std::string verdictOfRow(const BatchRow& row, const std::vector<Note>& warnings,
                         DeviceQueue& devices, const std::stop_token& stop) {
  FileJob job{.input = row.input, .recipe = loadRecipe(row.output)};
  job.source = openVolume(row.input, job.recipe.reading);
  if (!uses(MethodKind::Deconvolve, job.recipe, solverInfo(job.source->info(), job.recipe))) {
    return {};
  }
  const Verdict verdict =
      verdictOf(makeReport(studyOf(job, devices, {stop}),
                           {.stack = row.input,
                            .result = openStack(row.output),
                            .notes = warnings,
                            .choice = choiceAt(row.output).value_or(AutoChoice())},
                           {stop}));
  return markup::verdict(verdict.heading(), verdict.reasons);
}

}  // namespace limpid
