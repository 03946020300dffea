#include "core/engine/tiling/piece_cost.h"

#include <algorithm>
#include <set>

namespace limpid {
namespace {

std::int64_t floatBytes(const Box& box) {
  return voxelCount(box.extent) * sampleBytes(SampleType::Float32);
}

Index3 longestOf(Index3 a, Index3 b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

/// Boxes of a tile's extent in the middle and at the corners. Steps are affine, so no other needs
/// much more of the input.
std::vector<Box> sampleTiles(const PreparedJob& job, const Tiling& tiling) {
  const Index3 slack = tiling.extent - tiling.tile;
  std::vector<Box> boxes{job.inOutput({{slack.x / 2, slack.y / 2, slack.z / 2}, tiling.tile})};
  if (job.pipeline->hasSteps()) {
    boxes.push_back(job.inOutput({{}, tiling.tile}));
    boxes.push_back(job.inOutput({slack, tiling.tile}));
  }
  return boxes;
}

}  // namespace

PieceCosts::PieceCosts(const PreparedJob& job, const DeviceQueue& devices,
                       WritingBytes writingBytes)
    : job_(job), devices_(devices), writingBytes_(std::move(writingBytes)) {
  for (std::int64_t channel = 0; channel < job.result.channels; ++channel) {
    methods_.push_back(methodFor(job.channels[channel], job.blurOf(channel)));
    const bool isLikeLast = channel > 0 && !job.pipeline->hasSteps() &&
                            job.channels[channel] == job.channels[channel - 1] &&
                            job.blurOf(channel) == job.blurOf(channel - 1);
    if (!isLikeLast) {
      samples_.push_back({0, channel});
    }
  }
  if (job.pipeline->hasSteps() && job.result.timePoints > 1) {
    samples_.push_back(job.result.frameAt(job.result.frameCount() - 1));
  }
  for (const auto& psf : std::set(job.psfs.begin(), job.psfs.end())) {
    psfBytes_ += psf ? psf->bytes() : 0;
  }
}

Index3 PieceCosts::halo() const {
  const Index3 needed = job_.pipeline->solverBox({}, job_.region).extent;
  Index3 widest;
  for (const auto& method : methods_) {
    widest = method ? longestOf(widest, method->halo(needed, job_.solverSource().info().extent))
                    : widest;
  }
  return widest;
}

Index3 PieceCosts::neededFor(const Tiling& tiling) const {
  Index3 needed;
  for (const Frame frame : samples_) {
    for (const Box& box : sampleTiles(job_, tiling)) {
      needed = longestOf(needed, job_.pipeline->solverBox(frame, box).extent);
    }
  }
  return needed;
}

PieceCost PieceCosts::of(const Tiling& tiling) const {
  PieceCost most{.psfBytes = psfBytes_};
  for (const Frame frame : samples_) {
    double seconds = 0;
    for (const Box& box : sampleTiles(job_, tiling)) {
      const std::int64_t working = job_.pipeline->workingBytes(box);
      const PieceCost cost =
          methods_[frame.channel]
              ? ofSolving(tiling, frame, box)
              : PieceCost{.stepBytes = working,
                          .bufferBytes = std::max(working, floatBytes(box) * 3 / 2),
                          .readBytes = working};
      most.solverBytes = std::max(most.solverBytes, cost.solverBytes);
      most.stepBytes = std::max(most.stepBytes, cost.stepBytes);
      most.readBytes = std::max(most.readBytes, cost.readBytes);
      seconds = std::max(seconds, cost.solveSeconds);
      most.bufferBytes = std::max(
          {most.bufferBytes, cost.bufferBytes, floatBytes(box) + writingBytes_(box.extent)});
    }
    most.solveSeconds += seconds / static_cast<double>(samples_.size());
  }
  most.stepBytes = 2 * std::min(most.stepBytes, bytesForSteps(devices_.placement()));
  if (devices_.placement().isResident && !devices_.onCpu()) {
    // Each has its marked copy and its result.
    const std::int64_t pieces =
        std::min<std::int64_t>(devices_.piecesAtOnce(), tiling.count() * job_.result.frameCount());
    const Index3 read = tiling.streamed ? tiling.window : job_.solverSource().info().extent;
    most.stepBytes += pieces * (floatBytes(wholeBox(read)) + floatBytes(wholeBox(tiling.tile)));
  }
  return most;
}

PieceCost PieceCosts::ofSolving(const Tiling& tiling, Frame frame, const Box& box) const {
  const Pipeline& pipeline = *job_.pipeline;
  const StackInfo& stack = job_.solverSource().info();
  const ChannelSettings& settings = job_.channels[frame.channel];
  const Method& method = *methods_[frame.channel];
  const Boundary boundary = settings.solver.boundary;
  const Box needed = pipeline.solverBox(frame, box);
  const Box read = tiling.streamed ? windowAround(needed, tiling, stack.extent, boundary)
                                   : wholeBox(stack.extent);
  const Box solved =
      tiling.streamed || method.needsPacing() ? read : method.window(needed, stack.extent);
  // Which voxels are not measured is known only once they are read.
  const CameraSwitches& camera = settings.camera.switches;
  const bool masked = camera.skipFill || camera.skipSaturated || camera.skipHotPixels ||
                      camera.deflicker || stack.type == SampleType::Float32 ||
                      stack.type == SampleType::Float64;
  const SolveCost solve =
      method.cost(devices_.backend(0), {solved.extent, solved == wholeBox(stack.extent), stack.type,
                                        masked, masked, tiling.lean ? Aim::Memory : Aim::Speed});
  const std::int64_t cropped =
      solved == read ? 0 : voxelCount(solved.extent) * sampleBytes(stack.type);
  const std::int64_t data = voxelCount(read.extent) * sampleBytes(stack.type);
  const std::int64_t before = pipeline.bytesBeforeSolve(frame, read);
  const std::int64_t after = pipeline.bytesAfterSolve(frame, box);
  std::int64_t estimates = floatBytes(needed);
  for (const int axis : kAxes) {
    if (tiling.tile[axis] < tiling.extent[axis]) {
      estimates += floatBytes(pipeline.solverBox(frame, sliceOf(box, axis, box.origin[axis])));
    }
  }
  // A wrapped window is put together from parts, and a background is taken from other time points.
  const bool readsTwice = tiling.streamed ? boundary == Boundary::Periodic : stack.timePoints > 1;
  return {
      .solverBytes = solve.deviceBytes,
      .stepBytes = std::max(before, after),
      .bufferBytes = std::max({std::max(data, before) + (readsTwice ? data : 0),
                               data + cropped + solve.hostBytes + estimates, after + estimates}),
      .readBytes = std::max(data, before),
      .solveSeconds = settings.iterations * solve.secondsPerIteration};
}

}  // namespace limpid
