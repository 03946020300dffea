#pragma once

#include <memory>

#include "core/camera/level_meter.h"
#include "core/steps/marked_source.h"
#include "core/steps/measurement.h"
#include "core/steps/step.h"

namespace limpid {

/// Where steps are computed.
struct StepDevice {
  static constexpr std::int64_t kUsualBytes = std::int64_t{1} << 30;

  std::shared_ptr<const Backend> backend;
  std::int64_t mostBytes = kUsualBytes;  ///< Larger work goes in pieces, beside the solver's.

  bool operator==(const StepDevice&) const = default;
};

/// All that a pipeline depends on besides its stack.
struct PipelineSettings {
  Steps before;
  Steps after;
  VoxelSize voxelSize;  ///< An axis that is set overrides the file's.
  // For each channel of the file, if there are steps.
  std::vector<CameraSettings> cameras;
  std::vector<Marks> marks;

  bool operator==(const PipelineSettings&) const = default;
};

/// A recipe's steps, fitted to one stack. Each step reads the box that it needs from the one
/// before, so a region equals that window of the whole. Steps after the solve are measured on the
/// unsolved stack. Safe to use from any thread; boxes are in the output's voxels unless said
/// otherwise.
class Pipeline {
 public:
  /// Gives a box of the solver's frame.
  using Solved = std::function<Volume(const Box&)>;

  /// Reads the steps' files and takes their measurements, except what `earlier` has already.
  Pipeline(std::shared_ptr<const Source> file, PipelineSettings settings, StepDevice device,
           const Observer& observer = {}, const Pipeline* earlier = nullptr);

  const StackInfo& output() const { return output_; }

  /// The stack after the steps before the solve, with its true voxel size.
  const StackInfo& solverInfo() const { return solverInfo_; }

  bool hasSteps() const { return !links_.empty(); }

  /// What the solver sees. The file itself if no step precedes.
  const Recording& recording(Coverage coverage = Coverage::Whole) const {
    return coverage == Coverage::Whole ? recording_ : sampledRecording_;
  }
  const std::shared_ptr<const Source>& solverSource() const { return recording_.source; }
  bool padsBeforeSolve() const;
  bool distortsBeforeSolve() const;

  /// The file's values in the output's geometry, and NaN where there are none. The file itself if
  /// no step moves them.
  const std::shared_ptr<const Source>& rawSource() const { return rawSource_; }

  /// A stack of the file's extent, moved as the steps before the solve move the file.
  std::shared_ptr<const Source> movedToSolver(std::shared_ptr<const Source> other) const;
  const StackInfo& fileInfo() const { return file_->info(); }

  /// The box of the solver's frame that `box` is made from.
  Box solverBox(Frame frame, Box box) const;

  /// Runs the steps after the solve, which ask `estimate` once, for solverBox().
  Volume finish(Frame frame, const Box& box, const Solved& estimate, std::stop_token stop) const;

  /// Moves `solved` as finish() would, but filters nothing.
  Volume place(Frame frame, const Box& box, const Solved& solved, std::stop_token stop) const;

  /// Runs all the steps, and no solve.
  Volume withoutSolve(Frame frame, const Box& box, std::stop_token stop) const;

  /// The host memory that the steps take at once for a box, at the most.
  std::int64_t workingBytes(const Box& box) const;

  /// The same for those before the solve alone, and a box of the solver's frame.
  std::int64_t bytesBeforeSolve(Frame frame, const Box& box) const;
  std::int64_t bytesAfterSolve(Frame frame, const Box& box) const;

  std::vector<Note> notes() const;
  std::vector<Measurement> measurements() const;

 private:
  struct Link;
  struct Route;
  using Links = std::vector<std::shared_ptr<const Link>>;

  /// The camera's frames, which only crops have touched, and the finder of their defects.
  struct Sensor {
    std::size_t crops = 0;
    std::shared_ptr<const Source> source;
    std::shared_ptr<DefectFinder> finder;
  };

  Sensor sensorAfterCrops(Coverage coverage) const;
  Recording record(const Sensor& sensor) const;
  std::shared_ptr<const Link> fitNext(const Step& step, const Observer& observer) const;
  std::shared_ptr<const Link> takeOver(const Step& step, const Pipeline& earlier) const;
  std::shared_ptr<const Source> chain(std::shared_ptr<const Source> start,
                                      std::span<const std::shared_ptr<const Link>> links,
                                      Route route) const;
  Volume afterSolve(Frame frame, const Box& box, const Solved& solved, Route route,
                    std::stop_token stop) const;
  static std::int64_t bytesThrough(std::span<const std::shared_ptr<const Link>> links, Frame frame,
                                   Box box, int bytesForMarks = 0);
  std::vector<CameraSwitches> switches() const;
  Links before() const;
  Links moving() const;

  std::shared_ptr<const Source> file_;
  PipelineSettings settings_;
  StepDevice device_;
  StackInfo solverInfo_;
  StackInfo output_;
  Links links_;
  Sensor sensor_;  ///< Empty while all steps are crops.
  Recording recording_;
  Recording sampledRecording_;
  std::shared_ptr<const Source> rawSource_;
};

}  // namespace limpid
