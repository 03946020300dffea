#include "ui/model/plan_model.h"

#include <algorithm>

#include "core/base/platform.h"

namespace limpid::ui {

PlanModel::PlanModel(bool allGpus) : allGpus_(allGpus) {
  rest_.setSingleShot(true);
  rest_.setInterval(300);
  connect(&rest_, &QTimer::timeout, this, &PlanModel::start);
  connect(&worker_, &Worker::finished, this, &Model::changed);
  connect(&worker_, &Worker::failed, this, [this](const QString& why) {
    summary_.clear();
    notes_.clear();
    problem_ = why;
    emit changed();
  });
}

void PlanModel::update(const std::optional<Subject>& subject) {
  if (subject == subject_) {
    return;
  }
  subject_ = subject;
  worker_.abandon();
  if (subject) {
    rest_.start();
  } else {
    rest_.stop();
    summary_.clear();
    notes_.clear();
    problem_.clear();
  }
}

std::optional<std::int64_t> PlanModel::tooLargeForMemory(const StackInfo& result) const {
  const std::int64_t bytes =
      voxelCount(result.extent) * result.frameCount() * sampleBytes(SampleType::Float32);
  const std::int64_t room = std::min(availableHostMemory(), memoryLimit_.value_or(INT64_MAX));
  return bytes > resultMemory_.value_or(room / 2) ? std::optional(bytes) : std::nullopt;
}

void PlanModel::start() {
  worker_.start([this, job = *subject_](const Worker::Task& task) {
    const JobPlan plan = planJob(*job.source, job.recipe, {job.device, job.memoryLimit},
                                 {.stop = task.stop()}, job.psfs, job.pipeline);
    task.send([this, plan, result = job.pipeline->output()] {
      summary_ = toQt(describePlan(plan)).trimmed();
      notes_ = plan.notes;
      problem_.clear();
      if (const auto bytes = tooLargeForMemory(result)) {
        summary_ += tr("\nThe result (%1) is too large for memory, and goes to a file.")
                        .arg(toQt(formatBytes(*bytes)));
      }
    });
  });
}

}  // namespace limpid::ui
