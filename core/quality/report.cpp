#include "core/quality/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/engine/region_run.h"
#include "core/io/contents.h"
#include "core/io/file_hash.h"
#include "core/io/lent_stack.h"
#include "core/quality/auto/excerpts.h"
#include "core/quality/regions.h"
#include "core/quality/statistics.h"
#include "core/recipe/advice/advice.h"
#include "core/recipe/advice/settings_text.h"

namespace limpid {
namespace {

/// In micrometres, or else all 1.
Vector3 sidesOf(const StackInfo& stack) {
  const VoxelSize& size = stack.voxelSize;
  return hasVoxelSize(stack) ? Vector3{*size.x, *size.y, size.z.value_or(1)} : Vector3{1, 1, 1};
}

/// In standard deviations of the noise, or of the residuals themselves if that is not known.
void normalise(Volume& residuals, const SolveProblem& excerpt) {
  const NoiseLaw& camera = excerpt.levels.law;
  const double spread = std::max(rootMeanSquare(residuals.voxels()), 1e-30);
  std::ranges::transform(
      residuals.voxels(), excerpt.voxels->voxels(), residuals.voxels().begin(),
      [&](double residual, double counts) {
        constexpr double kLeastPhotons = 0.25;
        const double photons = std::max(camera.photons(counts - residual), kLeastPhotons);
        const double noise = camera.usable() ? camera.gain * std::sqrt(photons) : spread;
        return static_cast<float>(std::isfinite(counts) ? residual / noise : NAN);
      });
}

/// Returns the light of the excerpt's result.
double mapResiduals(const Study& study, const SolveProblem& excerpt, Vector3 sides,
                    ChannelReport& channel, const Observer& observer) {
  const Box whole = wholeBox(excerpt.voxels->extent());
  RegionRun run(study.backend, study.memoryLimit);
  run.start(excerpt);
  run.iterateTo(excerpt.settings.iterations, observer);
  Volume residuals = run.residual(whole);
  normalise(residuals, excerpt);
  channel.residualSpread = rootMeanSquare(residuals.voxels());
  channel.residuals =
      deviationViews(residuals, brightestSlices(*excerpt.voxels), sides, "Residuals");
  return lightIn(run.estimate(whole), whole, 0);
}

/// From the brightest part of `region`, a box of the voxels that `reader` gave last.
Excerpt excerptToPredict(const Study& study, const SolveProblem& input, const Box& region,
                         Frame frame, const FrameReader& reader, const Observer& observer) {
  constexpr std::int64_t kGridVoxels = 400'000;
  const Index3 extent = excerptExtent(region.extent, input.blur->kernel.extent(), kGridVoxels);
  const Box box =
      informativeRegions({*input.voxels, observer.stop}, region, input.levels.background, extent, 1)
          .front();
  return holdOutPixels(cutExcerpt(input, box), reader.pipeline(), frame,
                       reader.part().origin + box.origin, study.seed, observer.stop);
}

ChannelReport examine(const Study& study, Report& report, const Source& result, Frame frame,
                      FrameReader& reader, const Observer& observer) {
  const SolveProblem input = reader.read(frame);
  const Box held = reader.part();
  const Box wanted = reader.wanted(frame);
  const bool partial = !held.contains(wanted);
  Box solved = intersection(held, wanted);
  solved.origin = solved.origin - held.origin;
  const double background = input.levels.background;
  const Vector3 sides = sidesOf(report.stack);
  ChannelReport channel{
      .index = frame.channel,
      .name = report.stack.channels == 1 ? "" : nameOfChannel(report.stack, frame.channel),
      .settings = input.settings,
      .levels = reader.levels()};
  channel.region = informativeRegions({*input.voxels, observer.stop}, solved, background,
                                      regionExtent(solved.extent, kStudiedVoxels), 1)
                       .front();

  const SolveProblem excerpt = cutExcerpt(input, channel.region);
  const double regionLight =
      mapResiduals(study, excerpt, sides, channel, stageOf(observer, 0, 0.1));

  // Later steps may have merged frames.
  const StackInfo& made = result.info();
  const Frame madeFrame{std::min(frame.time, made.timePoints - 1),
                        std::min(frame.channel, made.channels - 1)};
  const Index3 shown = regionExtent(made.extent, 2 * reader.mostVoxels());
  const Index3 rest = made.extent - shown;
  const Box ofResult = partial && study.recipe.after.empty()
                           ? Box{held.origin - wanted.origin, held.extent}
                           : Box{{rest.x / 2, rest.y / 2, rest.z / 2}, shown};
  if (partial || ofResult.extent != made.extent) {
    report.subject.notes.push_back(
        {Note::Topic::Quality,
         fmt::format("The volume is too large to hold, so the pictures show {} of it and {} of the "
                     "result.",
                     formatBox(intersection(held, wanted)), formatBox(ofResult))});
  }
  const Box all = wholeBox(ofResult.extent);
  const Volume restored = readVolume(result, madeFrame, ofResult, observer.stop);
  channel.before = projectionViews(*input.voxels, solved, background, sides, "Before");
  channel.after = projectionViews(restored, all, 0, sidesOf(made), "After");
  channel.lightIsOfRegion = partial || !study.recipe.after.empty();
  const Box summed = channel.lightIsOfRegion ? channel.region : solved;
  channel.lightIn = lightIn(*input.voxels, summed, background);
  channel.lightOut = channel.lightIsOfRegion ? regionLight : lightIn(restored, all, 0);
  channel.photonsPerVoxel =
      channel.lightIn / input.levels.law.gain / static_cast<double>(voxelCount(summed.extent));

  channel.followsDepth =
      input.blur->followsDepth() && input.settings.solver.backProjector == BackProjector::Adjoint;
  channel.sampling = describeSampling(input.blur->kernel);
  Excerpt divided = excerptToPredict(study, input, channel.region, frame, reader, observer);
  channel.isOnlyNoise = divided.isOnlyNoise;
  if (input.levels.hasSignal && divided.canBeScored() && !divided.isOnlyNoise) {
    channel.prediction =
        checkByPrediction(study.backend, std::move(divided), stageOf(observer, 0.1, 0.8));
  }
  channel.region.origin = channel.region.origin + held.origin;
  if (input.levels.law.usable() && input.levels.hasSignal) {
    channel.checks = checkByPhotons(study, excerpt, sides, stageOf(observer, 0.8, 1));
  }
  return channel;
}

}  // namespace

bool hasVoxelSize(const StackInfo& stack) {
  return stack.voxelSize.x && stack.voxelSize.y && (stack.voxelSize.z || stack.extent.z == 1);
}

Report makeReport(const Study& study, const ReportSubject& subject, const Observer& observer) {
  FrameReader reader(study, observer);
  Report report{.recipe = study.recipe,
                .stack = reader.info(),
                .device = study.backend->name(),
                .subject = subject,
                .seed = study.seed};
  report.subject.result.reset();
  report.subject.time = std::min(subject.time, report.stack.timePoints - 1);
  std::vector<std::filesystem::path> files = contentsOf(*study.source).files;
  if (files.empty()) {
    files.push_back(subject.stack);
  }
  std::ranges::copy(filesReadBy(study.recipe), std::back_inserter(files));
  for (const std::filesystem::path& file : files) {
    if (!file.empty() && !LentStack::open(file)) {
      report.inputs.push_back({file, sha256Of(file, observer.stop)});
    }
  }
  const auto channels = static_cast<double>(report.stack.channels);
  for (std::int64_t channel = 0; channel < report.stack.channels; ++channel) {
    if (!reader.channels()[channel].deconvolves()) {
      continue;
    }
    report.channels.push_back(
        examine(study, report, *subject.result, {report.subject.time, channel}, reader,
                stageOf(observer, channel / channels, (channel + 1) / channels)));
  }
  return report;
}

}  // namespace limpid
