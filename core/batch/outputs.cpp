#include "core/batch/outputs.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/controls.h"
#include "core/base/text.h"
#include "core/io/contents.h"
#include "core/io/stack_file.h"

namespace limpid {
namespace {

/// Empty if the job may write there.
std::string whyOutputIsKept(const JobState& state, IfExists ifExists) {
  using enum JobState::Output;
  if (state.output == Foreign) {
    return state.problem.empty()
               ? "exists and is no result of a batch, so it is never replaced. Choose another "
                 "folder, or move it."
               : "exists and does not open, so it is never replaced. If it is a result that was "
                 "cut short, delete it. " +
                     state.problem;
  }
  if (state.origin == JobState::Origin::OtherStack) {
    return "is the result of another stack of that name, so it is never replaced. Choose another "
           "folder, or move it.";
  }
  if (state.output == Absent || ifExists != IfExists::Refuse) {
    return {};
  }
  const std::string use = "Use " + controlFor("overwrite");
  if (state.output == Damaged) {
    return "exists, but a part of it is missing or cut short. " + use + " to make it again.";
  }
  return state.origin == JobState::Origin::ThisStack
             ? "exists, but the recipe or an input has changed since it was made. " + use +
                   " to replace it."
             : "exists, but an input has moved or has changed since it was made. " + use +
                   " to make a new result, and keep this one under another name.";
}

}  // namespace

BatchRow examine(const FileJob& job, BatchRow row) {
  FileJob copy = job;
  return admit(copy, std::move(row));
}

BatchRow admit(FileJob& job, BatchRow row) {
  if (row.state == BatchRow::State::Failed) {
    return row;
  }
  try {
    const JobState state = stateOf(job);
    if (state.output == JobState::Output::Current) {
      row.state = BatchRow::State::UpToDate;
      row.message = remarkOnScale(job);
    } else if (const std::string why = whyOutputIsKept(state, job.ifExists); !why.empty()) {
      throw Error(fmt::format("{} {}", quotePath(job.output), why));
    } else if (state.output == JobState::Output::Absent) {
      job.ifExists = IfExists::Refuse;  // Whatever appears meanwhile has not been looked at.
    } else if (state.origin == JobState::Origin::EarlierStack) {
      job.ifExists = IfExists::SetAside;
    }
  } catch (const Error& error) {
    row.state = BatchRow::State::Failed;
    row.message = error.what();
  }
  return row;
}

std::string remarkOnScale(const FileJob& job) {
  return job.writing.uint16 && contentsOf(*openStack(job.output)).scaled
             ? "Its 16-bit scale is its own: compare calibrated values, not stored ones."
             : "";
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
