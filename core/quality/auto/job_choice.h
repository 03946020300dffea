#pragma once

#include "core/engine/file_job.h"
#include "core/quality/study.h"

namespace limpid {

/// Opens the job's stack if need be. Throws Error if one of them is deconvolved already.
std::vector<std::int64_t> channelsToChooseFor(FileJob& job);

/// The same, and whether the PSF has yet to be fitted.
bool needsChoice(FileJob& job);

/// With the fit of its choice. Leaves the PSFs and the fitted steps in the job too, so that they
/// are made once.
Study studyOf(FileJob& job, DeviceQueue& devices, const Observer& observer);

/// Gives a job that needs one the choice that its unfinished work began with, or else a new one.
void chooseForJob(FileJob& job, DeviceQueue& devices, const Observer& observer);

/// The new one. The job needs no files for it.
void chooseAfresh(FileJob& job, DeviceQueue& devices, const Observer& observer);

}  // namespace limpid
