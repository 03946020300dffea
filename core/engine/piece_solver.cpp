#include "core/engine/piece_solver.h"

#include <algorithm>

#include "core/base/mapped.h"
#include "core/base/parallel.h"
#include "core/camera/presumed_levels.h"
#include "core/engine/region_run.h"
#include "core/solve/denoising_sample.h"

namespace limpid {
namespace {

/// New memory is slow to write for the first time, and a GPU would wait for that.
Volume touchedVolume(Index3 extent) {
  Volume volume(extent);
  const std::int64_t plane = extent.x * extent.y;
  parallelFor(extent.z, [&](std::int64_t z) {
    std::ranges::fill(volume.voxels().subspan(z * plane, plane), 0.0F);
  });
  return volume;
}

}  // namespace

LevelMeter meterFor(const PreparedJob& job, const Tiling& tiling) {
  return {job.pipeline->recording(),
          mapped(job.channels, &ChannelSettings::camera),
          {tiling.streamed ? tiling.window : job.solverSource().info().extent},
          job.cameras};
}

EarlyFrame::EarlyFrame(const PreparedJob& job, const Placement& placement) {
  constexpr std::int64_t kMostBytes = std::int64_t{2} << 30;
  const StackInfo& stack = job.source->info();
  if (!job.channels[0].isLeftAlone() && job.recipe.before.empty() && !placement.memoryLimit &&
      !placement.isResident &&
      stack.frameBytes() < std::min(kMostBytes, availableHostMemory() / 8)) {
    reading_ = std::async(std::launch::async, [source = job.source, stop = stop_.get_token()] {
      return readVolume(*source, {}, wholeBox(source->info().extent), stop);
    });
  }
}

std::optional<Volume> EarlyFrame::take() {
  return reading_.valid() ? std::optional(reading_.get()) : std::nullopt;
}

void EarlyFrame::drop() {
  stop_.request_stop();
  reading_ = {};
}

PieceSolver::PieceSolver(const PreparedJob& job, const Tiling& tiling, const PieceCost& cost,
                         DeviceQueue& devices, PieceStore& store, Listener listener,
                         std::stop_token stop)
    : job_(job),
      tiling_(tiling),
      cost_(cost),
      devices_(devices),
      store_(store),
      listener_(std::move(listener)),
      stop_(std::move(stop)),
      meter_(meterFor(job, tiling)) {}

void PieceSolver::prepare(Frame frame) {
  if (!job_.channels[frame.channel].isLeftAlone() && tiling_.streamed) {
    devices_.withMemory(cost_, stop_, [&] { factsOf(frame, nullptr, false); });
  }
}

void PieceSolver::compute(const Piece& piece) {
  devices_.withMemory(cost_, stop_, [&] {
    if (!job_.channels[piece.frame.channel].isLeftAlone()) {
      finish(piece, solve(piece));
      return;
    }
    Volume voxels;
    devices_.withSteps(stop_, [&] {
      voxels = job_.pipeline->withoutSolve(piece.frame, job_.inOutput(piece.box), stop_);
    });
    store_.keep(piece, voxels, {});
    listener_.advanced(1);
  });
}

FrameFacts PieceSolver::factsOf(Frame frame, const Volume* whole, bool mayPresume) {
  const std::scoped_lock lock(measuring_);
  if (const auto known = facts_.find(frame); known != facts_.end()) {
    return known->second;
  }
  std::optional<FrameFacts> facts = store_.factsOf(frame);
  if (!facts) {
    const ChannelSettings& settings = job_.channels[frame.channel];
    const std::shared_ptr<const Blur> blur = job_.blurOf(frame.channel);
    facts.emplace();
    std::optional<SolveProblem> sample;
    inSteps(job_.recipe.before, [&] {
      const bool widefield = job_.isWidefield(frame.channel);
      const std::optional<Levels> presumed = mayPresume && settings.deconvolves()
                                                 ? meter_.presume(frame, widefield, stop_)
                                                 : std::nullopt;
      facts->arePresumed = presumed.has_value();
      facts->levels = presumed ? *presumed : meter_.measure(frame, whole, widefield, stop_);
      if (whole == nullptr && methodFor(settings, blur)->needsPacing()) {
        sample = denoisingSample(job_.solverSource(), frame, facts->levels, settings,
                                 tiling_.window, stop_);
      }
    });
    if (sample) {
      devices_.withSolver(cost_, stop_, [&](RegionRun& run) {
        run.start(*sample);
        run.iterateTo(settings.iterations, {stop_});
        facts->denoisingRates = run.denoisingRates();
      });
    }
    store_.keep(frame, *facts);
  }
  listener_.measured(frame, facts->levels);
  return facts_[frame] = *facts;
}

Levels PieceSolver::levelsOfTile(Frame frame, const FrameFacts& facts, const Volume& tile) {
  if (!facts.arePresumed) {
    return facts.levels;
  }
  if (!needsSurvey(tile, stop_)) {
    return asPresumed(facts.levels);
  }
  const std::scoped_lock lock(measuring_);
  FrameFacts& latest = facts_.at(frame);
  if (!latest.haveSurvey) {
    const Levels presumed = latest.levels;
    latest.levels = withSurvey(presumed, meter_.measure(frame, nullptr, false, stop_));
    latest.haveSurvey = true;
    store_.keep(frame, latest);
    if (latest.levels != presumed) {
      listener_.measured(frame, latest.levels);
    }
  }
  return latest.levels;
}

Volume PieceSolver::read(const Piece& piece, const Box& box) {
  std::optional<Volume> voxels =
      early_ != nullptr && piece.number == 0 ? early_->take() : std::nullopt;
  if (!voxels) {
    inSteps(job_.recipe.before,
            [&] { voxels = readWrapped(job_.solverSource(), piece.frame, box, stop_); });
  }
  return std::move(voxels).value_or(Volume());
}

PieceSolver::Estimates PieceSolver::solve(const Piece& piece) {
  const Pipeline& pipeline = *job_.pipeline;
  const Frame frame = piece.frame;
  const Index3 extent = job_.solverSource().info().extent;
  const Box needed = pipeline.solverBox(frame, job_.inOutput(piece.box));
  const ChannelSettings& settings = job_.channels[frame.channel];
  const Box window = tiling_.streamed
                         ? windowAround(needed, tiling_, extent, settings.solver.boundary)
                         : wholeBox(extent);
  FrameFacts facts =
      tiling_.streamed
          ? factsOf(frame, nullptr, voxelCount(extent) > devices_.placement().mostSurveyedVoxels)
          : FrameFacts();
  const auto voxels = std::make_shared<const Volume>(read(piece, window));
  if (!tiling_.streamed) {
    facts = factsOf(frame, voxels.get(), false);
  }
  const Levels levels = levelsOfTile(frame, facts, *voxels);

  Estimates estimates;
  devices_.withSolver(cost_, stop_, [&](RegionRun& run) {
    // The same grid in every run, whatever memory is free, gives the same voxels.
    run.aimAt(tiling_.lean ? Aim::Memory : Aim::Speed);
    run.start({job_.inOutput(piece.box), job_.pipeline, frame,
               tiling_.streamed ? Halo::Included : Halo::Full},
              {voxels, levels, job_.blurOf(frame.channel), settings, window.origin,
               facts.denoisingRates});
    const Resident* home = voxels->resident();
    std::future<Volume> room = std::async(home ? std::launch::deferred : std::launch::async, [&] {
      return home ? Volume(home->floatsBeside(needed.extent)) : touchedVolume(needed.extent);
    });
    run.iterateTo(settings.iterations,
                  {stop_, [&](double) { listener_.advanced(1.0 / settings.iterations); }});
    estimates.tile = room.get();
    run.estimate(needed.origin, estimates.tile);
    for (const int axis : kAxes) {
      if (piece.box.end()[axis] < tiling_.extent[axis]) {
        if (const Box box = pipeline.solverBox(frame, layerBeyond(piece, axis));
            window.contains(box)) {
          estimates.beyond[axis] = run.estimate(box);
        }
      }
    }
  });
  return estimates;
}

void PieceSolver::finish(const Piece& piece, Estimates estimates) {
  const auto finished = [&](const Box& box, Volume& estimate) {
    return job_.pipeline->finish(
        piece.frame, box, [&](const Box&) { return std::move(estimate); }, stop_);
  };
  TileFaces faces;
  Volume voxels;
  inSteps(job_.recipe.after, [&] {
    for (const int axis : kAxes) {
      if (std::optional<Volume>& layer = estimates.beyond[axis]) {
        faces.beyond[axis] = sketchOf(finished(layerBeyond(piece, axis), *layer));
      }
    }
    voxels = finished(job_.inOutput(piece.box), estimates.tile);
  });
  for (const int axis : kAxes) {
    if (piece.box.origin[axis] > 0) {
      faces.first[axis] = sketchOf(crop(voxels, sliceOf(wholeBox(voxels.extent()), axis, 0)));
    }
  }
  store_.keep(piece, voxels, faces);
}

Box PieceSolver::layerBeyond(const Piece& piece, int axis) const {
  return job_.inOutput(sliceOf(piece.box, axis, piece.box.end()[axis]));
}

void PieceSolver::inSteps(const Steps& steps, const std::function<void()>& work) {
  if (steps.empty()) {
    work();
  } else {
    devices_.withSteps(stop_, work);
  }
}

}  // namespace limpid
