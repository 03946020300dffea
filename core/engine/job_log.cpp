#include "core/engine/job_log.h"

#include <fmt/format.h>

#include "core/engine/raw_stack.h"
#include "core/recipe/advice/advice.h"
#include "core/recipe/advice/camera_advice.h"
#include "core/recipe/psf/sources.h"
#include "core/recipe/voxel_checks.h"
#include "core/steps/step_kind.h"

namespace limpid {

void JobLog::describeDevices(const std::string& names, const std::string& whyNoGpu) {
  record_.device = names;
  observer_.note({Note::Topic::Device,
                  fmt::format("Device: {}.{}{}", names, whyNoGpu.empty() ? "" : " ", whyNoGpu)});
}

void JobLog::describePlan(const JobPlan& plan) {
  observer_.note({Note::Topic::Device, limpid::describePlan(plan)});
  tell(plan.notes);
  if (const Tiling& tiling = plan.tiling; tiling.streamed) {
    record_.findings["tiles"] = fmt::format(
        R"({{"count": {}, "extent": [{}, {}, {}], "halo": [{}, {}, {}]}})", tiling.count(),
        tiling.tile.x, tiling.tile.y, tiling.tile.z, tiling.halo.x, tiling.halo.y, tiling.halo.z);
  }
}

void JobLog::signStack() {
  record_.findings[kRawKey] = '"' + rawSignature(*job_.source) + '"';
}

void JobLog::describeStack() {
  const StackInfo& file = job_.source->info();
  const Pipeline& pipeline = *job_.pipeline;
  const StackInfo& output = pipeline.output();
  if (output.extent != file.extent) {
    tell({{Note::Topic::Steps,
           fmt::format("The steps give {} voxels; their size is {}.", formatExtent(output.extent),
                       formatVoxelSize(output.voxelSize))}});
  }
  if (const Box whole = wholeBox(output.extent); job_.region != whole) {
    tell({{Note::Topic::Stack, fmt::format("Only the region {} of {} is computed.",
                                           formatBox(job_.region), formatBox(whole))}});
  }
  if (hasConfirmedVoxels(file)) {
    record_.findings[kConfirmedVoxelsKey] = "true";
  }
  tell(file.notes);
  tell(describeRecipe(job_.recipe, file, job_.channels));
  const std::vector<Measurement> measurements = pipeline.measurements();
  for (const Measurement& each : measurements) {
    observer_.note({Note::Topic::Steps, fmt::format("{}. {}: {}.", kindNamed(each.step).title,
                                                    each.subject, each.finding())});
  }
  if (!measurements.empty()) {
    record_.findings["measurements"] = measurementsToJson(measurements);
  }
  tell(describeSteps(pipeline, job_.channels));
}

void JobLog::describeChannels() {
  const StackInfo& solved = job_.pipeline->solverInfo();
  const AutoChoice choice = job_.choice.value_or(AutoChoice());
  if (job_.choice) {
    record_.findings[kChoiceKey] = choiceToJson(choice);
    tell(describeChoice(choice, solved));
  }
  tell(limpid::describeChannels(solved, job_.channels, job_.recipe, choice));
  tell(notesByChannel(job_.result.channels, [&](std::int64_t channel) {
    return describeSolver(job_.channels[channel], job_.recipe.region.has_value(),
                          choice.channels.contains(channel));
  }));
  tell(notesOf(job_.psfs));
  tell(notesByChannel(std::ssize(job_.psfs), [&](std::int64_t channel) {
    const bool ignoresDepth = job_.psfs[channel] && job_.psfs[channel]->followsDepth() &&
                              job_.channels[channel].solver.backProjector != BackProjector::Adjoint;
    return std::vector<Note>(
        ignoresDepth ? 1 : 0,
        {Note::Topic::Solver,
         "A Wiener back projector takes the middle plane's PSF for all depths."});
  }));
  tell(notesByChannel(std::ssize(job_.psfs), [&](std::int64_t channel) {
    return job_.psfs[channel] ? describeSampling(job_.psfs[channel]->kernel) : std::vector<Note>();
  }));
}

void JobLog::describeFrame(Frame frame, const Levels& levels) const {
  const StackInfo& stack = job_.result;
  std::string prefix;
  if (stack.timePoints > 1) {
    prefix += fmt::format("Time point {}. ", frame.time + 1);
  }
  if (stack.channels > 1) {
    prefix += fmt::format("Channel {}. ", frame.channel + 1);
  }
  for (Note& note : describeLevels(levels, job_.channels[frame.channel], frame.time == 0)) {
    note.text.insert(0, prefix);
    observer_.note(note);
  }
}

void JobLog::tell(const std::vector<Note>& notes) {
  for (const Note& note : notes) {
    observer_.note(note);
    record_.notes.push_back(note);
  }
}

}  // namespace limpid
