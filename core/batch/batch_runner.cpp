#include "core/batch/batch_runner.h"

#include <fmt/format.h>

#include <cmath>
#include <mutex>
#include <utility>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/io/stack_file.h"

namespace limpid {

BatchRunner::BatchRunner(const Placement& placement, const BatchObserver& observer)
    : observer_(observer), devices_(placement) {
  for (int count = devices_.jobsAtOnce(); count > 0; --count) {
    threads_.emplace_back([this](const std::stop_token& quit) { serve(quit); });
  }
}

BatchRunner::~BatchRunner() {
  for (std::jthread& thread : threads_) {
    thread.request_stop();
  }
}

void BatchRunner::add(const BatchItem& item) {
  const std::scoped_lock lock(mutex_);
  record(item.row);
  if (item.row.state != BatchRow::State::Failed) {
    waiting_.push_back({item.job, item.row});
    changed_.notify_all();
  }
}

void BatchRunner::report(const BatchRow& row) {
  const std::scoped_lock lock(mutex_);
  record(row);
}

void BatchRunner::note(const Note& note) {
  const std::scoped_lock lock(mutex_);
  observer_.note(note);
}

bool BatchRunner::withdraw(const std::string& key) {
  std::unique_lock lock(mutex_);
  std::erase_if(waiting_, [&](const Task& task) { return task.row.key == key; });
  if (running_.contains(key)) {
    std::stop_source stop = running_.at(key);
    lock.unlock();
    stop.request_stop();
    lock.lock();
  }
  changed_.wait(lock, [&] { return !running_.contains(key); });
  const BatchRow::State state = rows_[key].state;
  return state == BatchRow::State::Done || state == BatchRow::State::UpToDate;
}

BatchSummary BatchRunner::finish() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, observer_.stop, [&] { return waiting_.empty(); });
  waiting_.clear();
  changed_.wait(lock, [&] { return running_.empty(); });
  BatchSummary summary;
  for (const auto& [key, row] : rows_) {
    summary.count(row);
  }
  return summary;
}

BatchSummary BatchRunner::runAll(const std::vector<BatchItem>& items) {
  std::vector<FileJob> jobs;
  for (const BatchItem& item : items) {
    if (item.row.state != BatchRow::State::Failed) {
      jobs.push_back(item.job);
    }
  }
  choices_.drawFrom(std::move(jobs));
  for (const BatchItem& item : items) {
    add(item);
  }
  return finish();
}

void BatchRunner::serve(const std::stop_token& quit) {
  const auto hasWork = [&] { return !waiting_.empty() && !observer_.stop.stop_requested(); };
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, quit, hasWork) && !quit.stop_requested()) {
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    std::stop_source stop = running_[task.row.key];
    lock.unlock();
    const auto forward = [&stop] { stop.request_stop(); };
    const std::stop_callback onQuit(quit, forward);
    const std::stop_callback onStop(observer_.stop, forward);
    const BatchRow row = perform(std::move(task), stop.get_token());
    lock.lock();
    record(row);
    running_.erase(row.key);
    changed_.notify_all();
  }
}

BatchRow BatchRunner::perform(Task task, const std::stop_token& stop) {
  FileJob& job = task.job;
  BatchRow& row = task.row;
  const auto progress = [&](double fraction) {
    row.state = BatchRow::State::Running;
    row.progress = std::floor(100 * fraction) / 100;
    report(row);
  };
  const auto note = [&](const Note& told) {
    const std::scoped_lock lock(mutex_);
    observer_.noteOnRow(row, told);
  };
  try {
    row = admit(job, row);
    if (row.state == BatchRow::State::Waiting) {
      progress(0);
      job.source = openStack(job.input, job.recipe.reading);
      choices_.settle(job, {.stop = stop, .note = note});
      if (job.psfs.empty()) {
        job.psfs = psfsOf(job, psfs_, stop);
      }
      const std::filesystem::path aside = nameAside(truePath(job.output));
      runFileJob(job, devices_, {stop, progress, note});
      if (job.ifExists == IfExists::SetAside) {
        note(
            {.text = fmt::format("The result of its earlier data is kept as {}.", quotePath(aside)),
             .warning = true});
      }
      row.message = remarkOnScale(job);
      row.state = BatchRow::State::Done;
    }
  } catch (const Cancelled&) {
    row.state = BatchRow::State::Waiting;
  } catch (const std::exception& error) {
    row.state = BatchRow::State::Failed;
    row.message = error.what();
  }
  return row;
}

void BatchRunner::record(const BatchRow& row) {
  if (std::exchange(rows_[row.key], row) != row) {
    observer_.changed(row);
  }
}

}  // namespace limpid
