#pragma once

// What is there already, where a batch is to write.

#include "core/batch/batch.h"
#include "core/engine/file_job.h"

namespace limpid {

/// The job's row as it stands: up to date, failed because the output is in the way, or waiting.
/// IfExists::Replace replaces only results, since a mistaken folder may be full of raw data.
BatchRow examine(const FileJob& job, BatchRow row);

/// The same for a job that is about to run. It narrows the job's `ifExists` to what was found: a
/// result of other data is set aside, since that data may be gone.
BatchRow admit(FileJob& job, BatchRow row);

/// What the row of a finished job must say, so that its stored numbers are not compared with
/// others.
std::string remarkOnScale(const FileJob& job);

/// With its parents. Throws Error.
void createFolder(const std::filesystem::path& folder);

}  // namespace limpid
