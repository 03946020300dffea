#pragma once

#include <QTimer>

#include "core/engine/job.h"
#include "ui/model/model.h"
#include "ui/work/worker.h"

namespace limpid::ui {

/// What the full job may use, and what it would take. That is worked out in the background, once
/// the parameters have rested.
class PlanModel : public Model {
 public:
  struct Subject {
    std::shared_ptr<const Source> source;
    Recipe recipe;
    std::string device;
    std::optional<std::int64_t> memoryLimit;
    PreparedPsfs psfs;
    std::shared_ptr<const Pipeline> pipeline;

    bool operator==(const Subject&) const = default;
  };

  explicit PlanModel(bool allGpus);

  /// Empty while there is no job to plan.
  void update(const std::optional<Subject>& subject);

  std::optional<std::int64_t> memoryLimit() const { return memoryLimit_; }
  void setMemoryLimit(std::optional<std::int64_t> bytes) { assign(memoryLimit_, bytes); }

  bool allGpus() const { return allGpus_; }
  void setAllGpus(bool all) { assign(allGpus_, all); }

  /// A larger result goes straight to a file. By default, half of what is free or allowed.
  void setResultMemory(std::optional<std::int64_t> bytes) { resultMemory_ = bytes; }

  /// The size of such a result, if it is too large for memory.
  std::optional<std::int64_t> tooLargeForMemory(const StackInfo& result) const;

  /// Its tiles, memory and time.
  const QString& summary() const { return summary_; }
  const std::vector<Note>& notes() const { return notes_; }
  /// Why the job cannot run; empty if it can.
  const QString& problem() const { return problem_; }

  /// Whether these are still those of earlier parameters.
  bool busy() const { return rest_.isActive() || worker_.busy(); }

 private:
  void start();

  std::optional<std::int64_t> memoryLimit_;
  std::optional<std::int64_t> resultMemory_;
  bool allGpus_;
  std::optional<Subject> subject_;
  QString summary_;
  std::vector<Note> notes_;
  QString problem_;
  QTimer rest_;
  Worker worker_;
};

}  // namespace limpid::ui
