#pragma once

#include "core/job/job.h"
#include "core/job/recipe_json.h"
#include "core/solve/backend.h"

namespace limpid {

/// Tells the user what a job finds, and keeps the record that its result carries.
class JobLog {
 public:
  JobLog(const Recipe& recipe, const Observer& observer) : recipe_(recipe), observer_(observer) {}

  void describeDevices(const std::string& names, const std::string& whyNoGpu);
  void describePlan(const JobPlan& plan);
  void describeStack(const StackInfo& file, const Pipeline& pipeline);
  void describePsfs(const PreparedPsfs& psfs);
  void describeFrame(Frame frame, const Levels& levels, const Pipeline& pipeline) const;

  /// Without the levels of the frames, which are kept with the pieces.
  const RunRecord& record() const { return record_; }

 private:
  /// Tells the user, and the record.
  void tell(std::vector<Note> notes, const std::string& prefix = "");

  const Recipe& recipe_;
  const Observer& observer_;
  RunRecord record_;
};

}  // namespace limpid
