#include "core/job/job.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "core/base/errors.h"
#include "core/base/platform.h"
#include "core/job/advice.h"
#include "core/job/devices.h"
#include "core/job/recipe_json.h"
#include "core/job/region_solver.h"

namespace limpid {
namespace {

/// While one frame is solved, the next is read and the last is written.
class Job {
 public:
  Job(const Source& source, const Recipe& recipe, Sink& sink, const Observer& observer)
      : source_(source),
        stack_(source.info()),
        recipe_(recipe),
        result_(resultInfo(stack_, recipe)),
        sink_(sink),
        observer_(observer),
        forwardStop_(observer.stop, [this] { stop_.request_stop(); }) {}

  /// A failure does not wait for the reader to finish its frame.
  ~Job() { stop_.request_stop(); }

  void run(const Placement& placement, PreparedPsfs psfs) {
    // Starting a GPU takes as long as reading a large frame.
    auto device = std::async(std::launch::async, [&] { return openDevice(placement.device); });
    const std::int64_t freeHostBytes = availableHostMemory();
    psfs_ = psfs.empty() ? loadPsfs(recipe_, stack_) : std::move(psfs);
    startReading(0);

    const std::shared_ptr<const Backend> backend = device.get();
    const auto solverLimit = budgetMemory(*backend, freeHostBytes, placement.memoryLimit);
    describeDevice(*backend, placement);
    describeInputs();

    RegionSolver solver(backend, solverLimit);
    for (std::int64_t index = 0; index < stack_.frameCount(); ++index) {
      const FrameInput input = reading_.get();
      describeFrame(frameAt(index), input.levels);
      solver.start(input, recipe_);
      if (index + 1 < stack_.frameCount()) {
        startReading(index + 1);
      }
      iterate(solver, index);
      startWriting(solver, index);
    }
    writing_.get();
    throwIfCancelled(observer_.stop);
    sink_.finish(provenanceToJson(recipe_, record_));
  }

 private:
  /// A channel at a time, so that each PSF is prepared on the device once.
  Frame frameAt(std::int64_t index) const {
    return {.time = index % stack_.timePoints, .channel = index / stack_.timePoints};
  }

  /// Refuses a job that cannot fit, and returns the limit that is left for its solver.
  std::optional<std::int64_t> budgetMemory(const Backend& backend, std::int64_t freeHostBytes,
                                           std::optional<std::int64_t> limit) const {
    std::int64_t deviceBytes = 0;
    for (const auto& psf : psfs_) {
      deviceBytes =
          std::max(deviceBytes, leastPeakBytes(backend, stack_, recipe_, psf->kernel.extent()));
    }
    const std::int64_t hostBytes = std::min<std::int64_t>(stack_.frameCount(), 2) *
                                   (stack_.frameBytes() + result_.frameBytes());
    if (backend.id() == "cpu") {
      requireRoom(backend, deviceBytes + hostBytes, freeHostBytes, limit);
      return std::min(freeHostBytes, limit.value_or(freeHostBytes)) - hostBytes;
    }
    requireRoom(backend, deviceBytes, backend.freeBytes(), limit);
    requireRoom(*openDevice("cpu"), hostBytes, freeHostBytes, {});
    return limit;
  }

  void startReading(std::int64_t index) {
    reading_ = std::async(std::launch::async, [this, frame = frameAt(index)] {
      auto voxels = std::make_shared<const Volume>(
          readVolume(source_, frame, wholeBox(stack_.extent), stop_.get_token()));
      const Levels levels = meter_.measure(source_, frame, *voxels, recipe_, stop_.get_token());
      return FrameInput{std::move(voxels), levels, psfs_[frame.channel]};
    });
  }

  void iterate(RegionSolver& solver, std::int64_t index) const {
    while (solver.iteration() < recipe_.iterations) {
      throwIfCancelled(observer_.stop);
      solver.iterate();
      observer_.progress(static_cast<double>(index * recipe_.iterations + solver.iteration()) /
                         static_cast<double>(stack_.frameCount() * recipe_.iterations));
    }
  }

  void startWriting(RegionSolver& solver, std::int64_t index) {
    Volume& result = results_[index % 2];
    if (result.extent() != result_.extent) {
      result = Volume(result_.extent);
    }
    solver.estimate(regionFor(recipe_, stack_.extent).origin, result);
    if (writing_.valid()) {
      writing_.get();
    }
    writing_ = std::async(std::launch::async, [this, &result, frame = frameAt(index)] {
      sink_.write(frame, {}, result);
    });
  }

  void describeDevice(const Backend& backend, const Placement& placement) {
    record_.device = backend.name();
    const bool fellBack = placement.device == "auto" && backend.id() == "cpu";
    observer_.note(
        {Note::Topic::Device, fmt::format("Device: {}.{}", backend.name(),
                                          fellBack ? " " + findDevices().whyNoGpu : "")});
  }

  void describeInputs() {
    if (result_.extent != stack_.extent) {
      tell({{Note::Topic::Stack,
             fmt::format("Only the region {} of {} is computed.", formatBox(*recipe_.region),
                         formatBox(wholeBox(stack_.extent)))}});
    }
    tell(stack_.notes);
    tell(describeRecipe(recipe_, stack_));
    const bool shared = psfs_.front() == psfs_.back();
    for (std::int64_t channel = 0; channel < (shared ? 1 : stack_.channels); ++channel) {
      const std::string prefix = shared ? "" : fmt::format("Channel {}. ", channel + 1);
      tell(psfs_[channel]->notes, prefix);
      tell(describeSampling(psfs_[channel]->kernel), prefix);
    }
  }

  void describeFrame(Frame frame, const Levels& levels) {
    std::string prefix;
    if (stack_.timePoints > 1) {
      prefix += fmt::format("Time point {}. ", frame.time + 1);
    }
    if (stack_.channels > 1) {
      prefix += fmt::format("Channel {}. ", frame.channel + 1);
    }
    for (Note& note : describeLevels(levels, recipe_, frame.channel, stack_.extent)) {
      note.text.insert(0, prefix);
      observer_.note(note);
    }
    record_.frames.resize(stack_.frameCount());
    record_.frames[stack_.indexOf(frame)] = levels;
  }

  /// Tells the user, and the result's record.
  void tell(std::vector<Note> notes, const std::string& prefix = "") {
    for (Note& note : notes) {
      note.text.insert(0, prefix);
      observer_.note(note);
      record_.notes.push_back(note);
    }
  }

  const Source& source_;
  const StackInfo& stack_;
  const Recipe& recipe_;
  const StackInfo result_;
  LevelMeter meter_;
  Sink& sink_;
  const Observer& observer_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> forwardStop_;
  PreparedPsfs psfs_;
  RunRecord record_;
  std::array<Volume, 2> results_;

  // Last, so that their threads end before what they use is destroyed.
  std::future<FrameInput> reading_;
  std::future<void> writing_;
};

}  // namespace

StackInfo resultInfo(const StackInfo& input, const Recipe& recipe) {
  validate(recipe);
  if (const std::int64_t given = std::ssize(recipe.backgrounds);
      given > 1 && given != input.channels) {
    throw UsageError(fmt::format(
        "{} backgrounds are given, and the stack has {} channel{}. Give one for all channels, or "
        "one for each.",
        given, input.channels, input.channels == 1 ? "" : "s"));
  }
  StackInfo result = input;
  result.extent = regionFor(recipe, input.extent).extent;
  result.type = SampleType::Float32;
  result.voxelSize = voxelSizeFor(recipe, input.voxelSize);
  result.provenance.clear();
  result.notes.clear();
  return result;
}

void runJob(const Source& source, const Recipe& recipe, const Placement& placement, Sink& sink,
            const Observer& observer, PreparedPsfs psfs) {
  Job(source, recipe, sink, observer).run(placement, std::move(psfs));
}

}  // namespace limpid
