#pragma once

#include "core/engine/file_job.h"
#include "core/quality/study.h"

namespace limpid {

/// The report that goes with a job.
class JobReport {
 public:
  /// Checks its name, and that there is something to report on, before any long work. It replaces
  /// nothing that the job reads, and none of `kept`.
  JobReport(const std::filesystem::path& path, const FileJob& job,
            std::vector<std::filesystem::path> kept);

  /// `study` is that of the job, and `notes` are what it had to say. The verdict goes to
  /// `observer`.
  void write(Study study, const FileJob& job, std::shared_ptr<const Source> result,
             std::vector<Note> notes, const Observer& observer);

 private:
  PendingFile file_;
};

}  // namespace limpid
