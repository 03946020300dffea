#include "core/quality/auto/job_choice.h"

#include "core/engine/device_queue.h"
#include "core/engine/prepared_job.h"
#include "core/io/stack_file.h"
#include "core/quality/auto/auto_settings.h"
#include "core/quality/fit/psf_fit.h"
#include "core/recipe/resolve.h"

namespace limpid {

std::vector<std::int64_t> channelsToChooseFor(FileJob& job) {
  if (!job.source) {
    job.source = openVolume(job.input, job.recipe.reading);
  }
  const StackInfo solved = solverInfo(job.source->info(), job.recipe);
  std::vector<std::int64_t> channels = channelsLeftToAuto(job.recipe, solved);
  refuseDeconvolved(solved, channels);
  return channels;
}

bool needsChoice(FileJob& job) {
  return !channelsToChooseFor(job).empty() ||
         wantsFit(job.recipe, solverInfo(job.source->info(), job.recipe));
}

Study studyOf(FileJob& job, DeviceQueue& devices, const Observer& observer) {
  const Recipe recipe = withFit(job.recipe, job.choice ? job.choice->fit : std::nullopt);
  const PreparedJob prepared(job.source, recipe, devices.placement(), observer, job.psfs,
                             job.pipeline);
  job.psfs = prepared.psfs;
  job.pipeline = prepared.pipeline;
  return {job.source, recipe,      job.psfs, devices.first(), devices.placement().memoryLimit,
          job.seed,   job.pipeline};
}

void chooseForJob(FileJob& job, DeviceQueue& devices, const Observer& observer) {
  if (!needsChoice(job)) {
    return;
  }
  job.choice = stateOf(job).choice;
  if (job.choice) {
    job.psfs.clear();
    return;
  }
  checkFileJob(job);
  chooseAfresh(job, devices, observer);
}

void chooseAfresh(FileJob& job, DeviceQueue& devices, const Observer& observer) {
  Study study = studyOf(job, devices, observer);
  AutoChoice choice;
  const std::vector<std::int64_t> channels = channelsToChooseFor(job);
  double done = 0;
  if (wantsFit(job.recipe, study.pipeline->solverInfo())) {
    done = channels.empty() ? 1 : job.recipe.psfs.empty() ? 0.8 : 0.1;
    choice.fit = fitPsf({&study, 1}, stageOf(observer, 0, done));
    job.choice = choice;
    if (choice.fit->found != job.recipe.fitted) {
      job.psfs.clear();
    }
    study = studyOf(job, devices, observer);
  }
  if (!channels.empty()) {
    observer.note({Note::Topic::Quality, "Auto is choosing the settings."});
    choice.channels =
        chooseSettings({&study, 1}, channels, stageOf(observer, done, 1)).choice.channels;
  }
  job.choice = choice;
}

}  // namespace limpid
