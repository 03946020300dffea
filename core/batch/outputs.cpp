#include "core/batch/outputs.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace limpid {

BatchRow examine(const FileJob& job, BatchRow row) {
  if (row.state == BatchRow::State::Failed) {
    return row;
  }
  try {
    const JobState::Output output = stateOf(job).output;
    if (output == JobState::Output::Current) {
      row.state = BatchRow::State::UpToDate;
    } else if (output == JobState::Output::Foreign) {
      throw Error(fmt::format(
          "{} exists and is no result of a batch, so it is never replaced. Choose another folder, "
          "or move it.",
          quotePath(job.output)));
    } else if (output == JobState::Output::Outdated && job.ifExists == IfExists::Refuse) {
      throw Error(fmt::format(
          "{} exists, but the recipe or an input has changed since it was made. Add --overwrite to "
          "replace it.",
          quotePath(job.output)));
    }
  } catch (const Error& error) {
    row.state = BatchRow::State::Failed;
    row.message = error.what();
  }
  return row;
}

void createFolder(const std::filesystem::path& folder) {
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) {
    throw Error(fmt::format("Cannot create the folder {}: {}. Choose another.", quotePath(folder),
                            failure.message()));
  }
}

}  // namespace limpid
