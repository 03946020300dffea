#pragma once

// A stage is a step that has been fitted to its input: its files are read, its shifts measured.

#include <fmt/format.h>

#include <functional>

#include "core/camera/level_meter.h"
#include "core/ops/filter/separable.h"
#include "core/ops/geometry/resample.h"
#include "core/ops/geometry/resampling.h"
#include "core/steps/measurement.h"
#include "core/steps/series.h"

namespace limpid {

/// What stands where a step reaches outside its input.
enum class Padding {
  Zero,
  Fill,       ///< Zero too, but never mixed into counts so far that a later solve could not tell.
  Unmeasured  ///< NaN, which solves and measurements leave out.
};

/// A box of a stage's output, and the means to compute it.
struct StageRequest {
  Frame frame;
  Box box;
  const Source& input;
  const Processor& processor;
  Padding padding;
  std::stop_token stop;

  Volume read(const Box& part) const { return readVolume(input, frame, part, stop); }
};

struct Stage {
  using Compute = std::function<Volume(const StageRequest&)>;

  Compute compute;

  /// Puts voxels where compute() does, but leaves their values alone. Empty if nothing moves.
  Compute place;

  /// The part of the same frame that compute() reads for a box.
  std::function<Box(Frame, const Box&)> inputBox = [](Frame, const Box& box) { return box; };

  bool pads = false;
  bool distorts = false;   ///< It turns or scales, so that a PSF no longer suits.
  int copiesOfOutput = 1;  ///< In memory at once.
  std::string warningAfterPadding;
  bool measured = false;                ///< It holds only for the voxels that it was fitted to.
  std::optional<Padding> inputPadding;  ///< Otherwise the same as is asked of it.
  std::vector<Note> notes;
  std::vector<Measurement> measurements;
};

/// What a step is fitted to.
struct Fitting {
  const StackInfo& stack;
  const Source& source;       ///< The step's input without any solve, its padding unmeasured.
  const Recording& measured;  ///< The same without fill and hot pixels.
  Survey survey;
  const std::vector<CameraSettings>& cameras;  ///< Of each channel of the file.
  const Processor& processor;
  const Observer& observer;
  const StackInfo& file;  ///< Before any step.

  /// ", channel 2", or nothing if there is only one.
  std::string ofChannel(std::int64_t channel) const {
    return stack.channels > 1 ? fmt::format(", channel {}", channel + 1) : "";
  }

  Volume read(Frame frame) const {
    return readVolume(*measured.source, frame, wholeBox(stack.extent), observer.stop);
  }
};

/// Of the input from `origin` on.
Stage windowStage(Index3 origin);
Stage filterStage(const SeparableFilter& filter, Index3 extent);

/// Resamples each frame by the one plan, or by its own of `each`.
Stage resamplingStage(std::vector<Resampling> plans, step::Series each);

bool pads(const Resampling& plan);
Resampling padded(Resampling plan, Padding padding);

Stage withWarningIf(bool applies, std::string text, Stage stage);
Stage withWarningOnUnits(std::string_view title, const StackInfo& stack, Stage stage);

/// The planes and time points of a calibration, as one volume. It has one channel for all, or one
/// for each.
Volume readCalibration(const std::filesystem::path& path, std::int64_t channel, const Fitting& to);

/// Zeroes the voxels that are not finite.
void zeroUnmeasured(Volume& volume);

}  // namespace limpid
