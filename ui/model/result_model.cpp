#include "ui/model/result_model.h"

#include <algorithm>

#include "core/engine/file_job.h"
#include "core/engine/raw_stack.h"
#include "core/image/memory_stack.h"
#include "core/io/contents.h"
#include "core/io/stack_file.h"
#include "ui/work/disposal.h"

namespace limpid::ui {
namespace {

std::shared_ptr<const Source> run(const ResultModel::Job& job, Writing writing,
                                  const Observer& observer) {
  if (job.file) {
    DeviceQueue devices(job.placement);
    runFileJob({.input = job.input,
                .output = *job.file,
                .recipe = job.recipe,
                .writing = writing,
                .ifExists = IfExists::Replace,
                .source = job.source,
                .psfs = job.psfs,
                .pipeline = job.pipeline},
               devices, observer);
    return openStack(*job.file);
  }
  const auto result = shareLarge(MemoryStack(resultInfo(job.source->info(), job.recipe)));
  rememberRawStack(job.input);
  runJob(*job.source, job.recipe, job.placement, *result, observer, job.psfs, job.pipeline);
  return result;
}

}  // namespace

ResultModel::ResultModel() {
  connect(&frames_, &Model::changed, this, &Model::changed);
  connect(&frames_, &Model::failed, this, &Model::failed);
  connect(&worker_, &Worker::progressed, this, [this](double part) { assign(progress_, part); });
  connect(&worker_, &Worker::noted, this,
          [this](const Note& note) { notesOfRunningJob_.push_back(note); });
  connect(&worker_, &Worker::failed, this, &Model::changed);
  connect(&worker_, &Worker::failed, this, &Model::failed);
  connect(&worker_, &Worker::cancelled, this, &Model::changed);
  connect(&worker_, &Worker::cancelled, this, &ResultModel::cancelled);
  connect(&worker_, &Worker::finished, this, [this] {
    emit changed();
    if (activity_ == Activity::Solving) {
      emit solved(clock_.elapsed() / 1000.0);
    } else {
      emit saved();
    }
  });
}

void ResultModel::start(const Job& job, const std::shared_future<void>& deviceFree) {
  notesOfRunningJob_.clear();
  runningMethod_ = job.recipe.method;
  begin(Activity::Solving, [this, job, deviceFree, writing = writing_](const Worker::Task& task) {
    deviceFree.wait();
    waitUntilFreed();
    task.send([this, job, result = run(job, writing, task.observer())] {
      recipe_ = job.recipe;
      psfs_ = job.psfs;
      isReopened_ = false;
      notes_ = notesOfRunningJob_;
      file_ = job.file;
      frames_.setSource(result);
    });
  });
}

void ResultModel::reopen(const std::filesystem::path& file,
                         const std::shared_ptr<const Source>& result, const Recipe& recipe) {
  recipe_ = recipe;
  psfs_.clear();
  isReopened_ = true;
  file_ = file;
  frames_.setSource(result);
}

bool ResultModel::wasMadeWith(const PreparedPsfs& psfs) const {
  return isReopened_ || std::ranges::equal(psfs, psfs_, [](const auto& a, const auto& b) {
           return sameBlur(a.get(), b.get());
         });
}

bool ResultModel::isReadFrom(const std::filesystem::path& file) const {
  return exists() && includesFile(contentsOf(*frames_.source()), file);
}

void ResultModel::save(const std::filesystem::path& file) {
  if (!exists()) {
    emit failed(tr("There is no result to save any more."));
    return;
  }
  begin(Activity::Saving, [this, file, result = frames_.source(), overItself = isReadFrom(file),
                           writing = writing_](const Worker::Task& task) {
    copyStack(*result, *createStack(file, result->info(), IfExists::Replace, writing, task.stop()),
              task.observer());
    // The old source would read the new file by the old layout, compression and scale.
    std::shared_ptr<const Source> now = result;
    if (overItself) {
      now = openStack(file);
    }
    task.send([this, file, now] {
      file_ = file;
      frames_.setSource(now);
    });
  });
}

void ResultModel::begin(Activity activity, Worker::Work work) {
  activity_ = activity;
  progress_ = 0;
  clock_.start();
  worker_.start(std::move(work));
  emit changed();
}

void ResultModel::clear() {
  worker_.abandon();
  file_.reset();
  isReopened_ = false;
  notes_.clear();
  frames_.setSource(nullptr);
}

std::optional<double> ResultModel::secondsLeft() const {
  const double seconds = clock_.elapsed() / 1000.0;
  if (!busy() || progress_ <= 0 || seconds < 1) {
    return std::nullopt;
  }
  return seconds * (1 - progress_) / progress_;
}

}  // namespace limpid::ui
