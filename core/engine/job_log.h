#pragma once

#include "core/engine/prepared_job.h"
#include "core/recipe/recipe_json.h"

namespace limpid {

/// Tells the user what a job finds, and keeps the record that its result carries.
class JobLog {
 public:
  JobLog(const PreparedJob& job, const Observer& observer) : job_(job), observer_(observer) {}

  void describeDevices(const std::string& names, const std::string& whyNoGpu);
  void describePlan(const JobPlan& plan);
  void signStack();
  void describeStack();
  void describeChannels();
  void describeFrame(Frame frame, const Levels& levels) const;

  /// Without the levels of the frames, which are kept with the pieces.
  const RunRecord& record() const { return record_; }

 private:
  /// Tells the user, and the record.
  void tell(const std::vector<Note>& notes);

  const PreparedJob& job_;
  const Observer& observer_;
  RunRecord record_;
};

}  // namespace limpid
