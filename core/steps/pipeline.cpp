#include "core/steps/pipeline.h"

#include <algorithm>
#include <ranges>

#include "core/base/mapped.h"
#include "core/image/computed_source.h"
#include "core/steps/stage.h"
#include "core/steps/step_kind.h"

namespace limpid {
namespace {

bool sameGrid(const StackInfo& a, const StackInfo& b) {
  return a.extent == b.extent && a.channels == b.channels && a.timePoints == b.timePoints &&
         a.voxelSize == b.voxelSize && a.origin == b.origin && a.type == b.type;
}

}  // namespace

struct Pipeline::Link {
  Step step;
  StackInfo input;
  StackInfo output;
  Stage stage;
};

struct Pipeline::Route {
  Padding padding = Padding::Zero;
  Stage::Compute Stage::* work = &Stage::compute;
};

Pipeline::Pipeline(std::shared_ptr<const Source> file, PipelineSettings settings, StepDevice device,
                   const Observer& observer, const Pipeline* earlier)
    : file_(std::move(file)),
      settings_(std::move(settings)),
      device_(std::move(device)),
      solverInfo_(infoAfter(settings_.before, withVoxelSize(file_->info(), settings_.voxelSize))),
      output_(withVoxelSize(file_->info(), settings_.voxelSize)) {
  if (earlier != nullptr && earlier->file_ != file_) {
    earlier = nullptr;
  }
  for (const Steps* steps : {&settings_.before, &settings_.after}) {
    for (const Step& step : *steps) {
      if (!sensor_.finder && !step.kind().keepsSamples) {
        const bool same =
            earlier != nullptr && earlier->sensor_.finder && earlier->switches() == switches() &&
            std::ranges::equal(links_, std::span(earlier->links_).first(earlier->sensor_.crops));
        sensor_ = same ? earlier->sensor_ : sensorAfterCrops(Coverage::Whole);
      }
      const auto known = earlier != nullptr ? takeOver(step, *earlier) : nullptr;
      links_.push_back(known ? known : fitNext(step, observer));
      output_ = links_.back()->output;
    }
  }
  // Whoever holds frames of an unchanged source need not read them again.
  if (earlier != nullptr && earlier->device_ == device_ && earlier->before() == before() &&
      (!earlier->recording_.marked ||
       (earlier->switches() == switches() && earlier->settings_.marks == settings_.marks))) {
    recording_ = earlier->recording_;
    sampledRecording_ = earlier->sampledRecording_;
  } else if (sensor_.finder && sensor_.crops < settings_.before.size()) {
    recording_ = record(sensor_);
    sampledRecording_ = record(sensorAfterCrops(Coverage::Sample));
  } else {
    recording_ = sampledRecording_ = {chain(file_, before(), {})};
  }
  rawSource_ = earlier != nullptr && earlier->device_ == device_ && earlier->moving() == moving()
                   ? earlier->rawSource_
                   : chain(file_, links_, {Padding::Unmeasured, &Stage::place});
}

Pipeline::Sensor Pipeline::sensorAfterCrops(Coverage coverage) const {
  const auto other = std::ranges::find_if_not(
      links_, [](const auto& link) { return link->step.kind().keepsSamples; });
  const std::span crops(links_.begin(), other);
  const auto source = chain(file_, crops, {});
  return {crops.size(), source,
          std::make_shared<DefectFinder>(source, switches(),
                                         surveyOf(*source, device_.mostBytes, coverage))};
}

Recording Pipeline::record(const Sensor& sensor) const {
  const Links all = before();
  const std::span links = std::span(all).subspan(sensor.crops);
  const auto through = [&](Route route) {
    return [=, this](SharedSource start) { return chain(std::move(start), links, route); };
  };
  return {markedAfterSteps(sensor.source, sensor.finder, settings_.marks,
                           {through({Padding::Unmeasured}),
                            through({Padding::Unmeasured, &Stage::place}), padsBeforeSolve()}),
          sensor.finder};
}

std::shared_ptr<const Pipeline::Link> Pipeline::fitNext(const Step& step,
                                                        const Observer& observer) const {
  const auto source = chain(file_, links_, {Padding::Unmeasured});
  const Processor processor(*device_.backend, observer.stop);
  const Recording measured =
      sensor_.finder
          ? Recording{chain(markedSource(sensor_.source, sensor_.finder),
                            std::span(links_).subspan(sensor_.crops), {Padding::Unmeasured}),
                      sensor_.finder}
          : Recording{source};
  const StackInfo file = withVoxelSize(file_->info(), settings_.voxelSize);
  const Fitting to{output_,           *source,   measured, surveyOf(*source, device_.mostBytes),
                   settings_.cameras, processor, observer, file};
  Stage stage = step.kind().fit(step, to);
  for (Measurement& measurement : stage.measurements) {
    measurement.step = step.kind().name;
  }
  return std::make_shared<Link>(Link{step, output_, infoAfter(step, output_), std::move(stage)});
}

std::shared_ptr<const Pipeline::Link> Pipeline::takeOver(const Step& step,
                                                         const Pipeline& earlier) const {
  if (step.kind().needsLevels && earlier.settings_.cameras != settings_.cameras) {
    return nullptr;
  }
  for (auto link = earlier.links_.begin(); link != earlier.links_.end(); ++link) {
    const bool sameVoxels = earlier.switches() == switches() &&
                            std::equal(earlier.links_.begin(), link, links_.begin(), links_.end());
    if ((*link)->step == step && sameGrid((*link)->input, output_) &&
        (sameVoxels || !(*link)->stage.measured)) {
      return *link;
    }
  }
  return nullptr;
}

std::shared_ptr<const Source> Pipeline::chain(std::shared_ptr<const Source> start,
                                              std::span<const std::shared_ptr<const Link>> links,
                                              Route route) const {
  if (links.empty()) {
    return start;
  }
  const std::shared_ptr<const Link>& link = links.back();
  auto input = chain(std::move(start), links.first(links.size() - 1),
                     {link->stage.inputPadding.value_or(route.padding), route.work});
  if (!(link->stage.*route.work)) {
    return input;
  }
  return std::make_shared<ComputedSource>(
      link->output, [=, device = device_](Frame frame, const Box& box, std::stop_token stop) {
        const Processor processor(*device.backend, stop, device.mostBytes);
        return (link->stage.*route.work)({frame, box, *input, processor, route.padding, stop});
      });
}

std::vector<CameraSwitches> Pipeline::switches() const {
  return mapped(settings_.cameras, &CameraSettings::switches);
}

Pipeline::Links Pipeline::before() const {
  return {links_.begin(), links_.begin() + std::ssize(settings_.before)};
}

Pipeline::Links Pipeline::moving() const {
  Links links = links_;
  std::erase_if(links, [](const auto& link) { return !link->stage.place; });
  return links;
}

bool Pipeline::padsBeforeSolve() const {
  return std::ranges::any_of(before(), [](const auto& link) { return link->stage.pads; });
}

bool Pipeline::distortsBeforeSolve() const {
  return std::ranges::any_of(before(), [](const auto& link) { return link->stage.distorts; });
}

std::shared_ptr<const Source> Pipeline::movedToSolver(std::shared_ptr<const Source> other) const {
  return chain(std::move(other), before(), {Padding::Zero, &Stage::place});
}

Box Pipeline::solverBox(Frame frame, Box box) const {
  for (std::size_t index = links_.size(); index > settings_.before.size(); --index) {
    box = links_[index - 1]->stage.inputBox(frame, box);
  }
  return box;
}

Volume Pipeline::finish(Frame frame, const Box& box, const Solved& estimate,
                        std::stop_token stop) const {
  return afterSolve(frame, box, estimate, {}, stop);
}

Volume Pipeline::place(Frame frame, const Box& box, const Solved& solved,
                       std::stop_token stop) const {
  return afterSolve(frame, box, solved, {.work = &Stage::place}, stop);
}

Volume Pipeline::afterSolve(Frame frame, const Box& box, const Solved& solved, Route route,
                            std::stop_token stop) const {
  if (settings_.after.empty()) {
    return solved(box);
  }
  const std::span after = std::span(links_).subspan(settings_.before.size());
  StackInfo info = after.front()->input;
  info.type = SampleType::Float32;
  const ComputedSource start(
      info, [&](Frame, const Box& part, const std::stop_token&) { return solved(part); });
  return readVolume(*chain(borrow(start), after, route), frame, box, stop);
}

Volume Pipeline::withoutSolve(Frame frame, const Box& box, std::stop_token stop) const {
  Volume voxels = readVolume(*chain(file_, links_, {Padding::Fill}), frame, box, stop);
  return voxels.type() == SampleType::Float32 ? std::move(voxels) : toFloat(voxels);
}

std::int64_t Pipeline::bytesThrough(std::span<const std::shared_ptr<const Link>> links, Frame frame,
                                    Box box, int bytesForMarks) {
  std::int64_t most = 0;
  for (const auto& link : std::views::reverse(links)) {
    const std::int64_t output =
        link->stage.copiesOfOutput * voxelCount(box.extent) * sampleBytes(SampleType::Float32);
    box = link->stage.inputBox(frame, box);
    most = std::max(
        most, output + voxelCount(box.extent) * (sampleBytes(link->input.type) + bytesForMarks));
  }
  return most;
}

std::int64_t Pipeline::workingBytes(const Box& box) const {
  return bytesThrough(links_, {}, box);
}

std::int64_t Pipeline::bytesBeforeSolve(Frame frame, const Box& box) const {
  // The marks go through the steps too, while the voxels wait.
  constexpr int kFloat = sizeof(float);
  const std::span links = std::span(links_).first(settings_.before.size());
  return recording_.marked
             ? bytesThrough(links, frame, box, kFloat) + kFloat * voxelCount(box.extent)
             : bytesThrough(links, frame, box);
}

std::int64_t Pipeline::bytesAfterSolve(Frame frame, const Box& box) const {
  return bytesThrough(std::span(links_).subspan(settings_.before.size()), frame, box);
}

std::vector<Note> Pipeline::notes() const {
  std::vector<Note> notes;
  for (const auto& link : links_) {
    std::ranges::copy(link->stage.notes, std::back_inserter(notes));
    std::ranges::copy(describePoorMatches(link->stage.measurements), std::back_inserter(notes));
  }
  bool afterPadding = false;
  for (const auto& link : before()) {
    if (afterPadding && !link->stage.warningAfterPadding.empty()) {
      notes.push_back({Note::Topic::Steps, link->stage.warningAfterPadding, true});
    }
    afterPadding = afterPadding || link->stage.pads;
  }
  return notes;
}

std::vector<Measurement> Pipeline::measurements() const {
  std::vector<Measurement> measurements;
  for (const auto& link : links_) {
    std::ranges::copy(link->stage.measurements, std::back_inserter(measurements));
  }
  return measurements;
}

}  // namespace limpid
