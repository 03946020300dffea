#pragma once

#include "app/python/array_stack.h"
#include "app/python/request.h"
#include "app/python/task.h"
#include "core/engine/file_job.h"
#include "core/engine/series_job.h"

namespace limpid::python {

using SharedSource = std::shared_ptr<Source>;

/// A recipe for one stack, whose result goes into an array. Its Work holds on to it.
class Job : public std::enable_shared_from_this<Job> {
 public:
  /// Throws at once if the recipe does not suit the stack.
  Job(Request request, const SharedSource& stack);

  /// What the array must be made for. Throws OutOfMemory if it is for the host, and would not fit.
  StackInfo resultInfo(const SharedSource& stack) const;

  Task::Work run(const std::shared_ptr<ArrayStack>& result);

  /// Takes the stack as the example of a series, and lets go of it.
  Task::Work beginSeries();
  const std::string& seriesRecord() const { return series_->provenance(); }
  Task::Work runNext(const SharedSource& next, const std::shared_ptr<ArrayStack>& result);

  /// That it reads.
  std::vector<std::filesystem::path> files() const { return files_; }

 private:
  PreparedJob prepare(DeviceQueue& devices, const Observer& observer);

  Request request_;
  FileJob job_;
  std::vector<std::filesystem::path> files_;
  std::optional<DeviceQueue> devices_;
  std::optional<SeriesJob> series_;
  std::shared_ptr<const Residence> residence_;  ///< Keeps its spare memory from call to call.
};

Task::Work generatePsf(const Request& request, const SharedSource& like);
Task::Work extractPsf(const Request& request, const std::filesystem::path& beads);
Task::Work fitPsfTo(const Request& request, const SharedSource& stack);

/// It replaces none of `inputs`.
Task::Work saveStack(const Request& request, const SharedSource& stack,
                     const std::filesystem::path& path,
                     const std::vector<std::filesystem::path>& inputs);

}  // namespace limpid::python
