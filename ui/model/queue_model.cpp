#include "ui/model/queue_model.h"

#include <algorithm>
#include <utility>

#include "core/batch/listing.h"
#include "core/batch/page/batch_page.h"
#include "core/io/stack_file.h"

namespace limpid::ui {

QueueModel::QueueModel() {
  rest_.setSingleShot(true);
  rest_.setInterval(300);
  connect(&rest_, &QTimer::timeout, this, &QueueModel::list);
  for (const Worker* worker : {&lister_, &runner_}) {
    connect(worker, &Worker::finished, this, &Model::changed);
    connect(worker, &Worker::cancelled, this, &Model::changed);
    connect(worker, &Worker::failed, this, [this](const QString& why) {
      notes_ = {{.text = why.toStdString(), .warning = true}};
      emit changed();
    });
  }
}

void QueueModel::follow(Recipe recipe, const MicroscopeModel& microscopes) {
  recipe.reading.series.reset();  // It says which one is looked at, and the queue does them all.
  const std::string name = microscopes.chosen() != nullptr ? microscopes.chosen()->name : "";
  const bool differs = batch_.recipe != recipe || microscope_ != name;
  batch_.recipe = recipe;
  batch_.recipeFor = microscopes.outfitter(recipe, name);
  microscope_ = name;
  if (differs && !batch_.inputs.empty() && !runner_.busy()) {
    rest_.start();
  }
}

void QueueModel::keepRecipe(const MicroscopeModel& microscopes) {
  if (!batch_.recipeFor) {
    batch_.recipeFor = microscopes.outfitter(batch_.recipe, microscope_);
    if (batch_.recipeFor && !runner_.busy()) {
      rest_.start();
    }
  }
}

void QueueModel::restore(const Batch& batch, const std::string& microscope) {
  microscope_ = microscope;
  edit([&](Batch& own) { own = batch; });
}

void QueueModel::edit(const std::function<void(Batch&)>& change) {
  if (!runner_.busy()) {
    change(batch_);
    rest_.start();
    emit changed();
  }
}

void QueueModel::add(const std::vector<std::filesystem::path>& inputs) {
  edit([&](Batch& batch) {
    for (const std::filesystem::path& input : inputs) {
      if (std::ranges::count(batch.inputs, input) == 0) {
        batch.inputs.push_back(input);
      }
      if (std::error_code unknown; batch.outputFolder.empty()) {
        const bool folder = is_directory(input, unknown) && !isZarrName(input);
        batch.outputFolder = (folder ? input : input.parent_path()) / "deconvolved";
      }
    }
  });
}

void QueueModel::start(bool watch) {
  begin(watch ? Activity::Watching : Activity::Running,
        [watch, batch = batch_, placement = placement_](const BatchObserver& outer) {
          return runWithPage(batch, placement, outer, [&](const BatchObserver& observer) {
            return watch ? watchBatch(batch, {}, placement, observer)
                         : runBatch(batch, placement, observer);
          });
        });
}

// This machine's device and memory say nothing about a node's.
void QueueModel::sendToSlurm(const SlurmOptions& options) {
  Batch batch = batch_;
  batch.checksEach = false;
  begin(Activity::OnSlurm, [options, batch](const BatchObserver& outer) {
    return runWithPage(batch, {}, outer, [&](const BatchObserver& observer) {
      return runBatchOnSlurm(batch, {}, options, observer);
    });
  });
}

void QueueModel::stop() {
  stopping_ = true;
  runner_.cancel();
}

BatchSummary QueueModel::summary() const {
  BatchSummary summary;
  for (const Row& row : rows_) {
    summary.count(row.row);
  }
  return summary;
}

void QueueModel::list() {
  lister_.abandon();
  clearRows();
  if (!batch_.inputs.empty()) {
    lister_.start([this, batch = batch_](const Worker::Task& task) {
      const BatchObserver observer = observerFor(task);
      for (const BatchItem& item : listBatch(batch, observer).items) {
        throwIfCancelled(task.stop());
        BatchRow row = examine(item.job, item.row);
        row.message = row.message.empty() ? describeItem(item) : row.message;
        observer.changed(row);
      }
    });
  }
  emit changed();
}

void QueueModel::begin(Activity activity, const Run& run) {
  if (runner_.busy()) {
    return;
  }
  rest_.stop();
  lister_.abandon();
  clearRows();
  activity_ = activity;
  stopping_ = false;
  runner_.start([this, run](const Worker::Task& task) {
    task.send([this, page = run(observerFor(task)).page] { page_ = page; });
  });
  emit started();
  emit changed();
}

BatchObserver QueueModel::observerFor(const Worker::Task& task) {
  return {.stop = task.stop(),
          .note =
              [this, task](const Note& note) {
                task.send([this, note] {
                  notes_.push_back(note);
                  emit changed();
                });
              },
          .changed = [this, task](const BatchRow& row) { task.send([this, row] { show(row); }); },
          .noteOnRow =
              [this, task](const BatchRow& row, const Note& note) {
                if (note.warning) {
                  task.send([this, row, note] { show(row, toQt(note.text)); });
                }
              }};
}

void QueueModel::clearRows() {
  rows_.clear();
  places_.clear();
  notes_.clear();
  page_.clear();
  emit rowsCleared();
}

void QueueModel::show(const BatchRow& row, const QString& warning) {
  const auto [place, added] = places_.emplace(row.key, static_cast<int>(rows_.size()));
  Row& shown = added ? rows_.emplace_back() : rows_[place->second];
  if (row.state == BatchRow::State::Waiting) {
    shown.warnings.clear();
  }
  shown.row = row;
  if (!warning.isEmpty()) {
    shown.warnings << warning;
  }
  emit rowChanged(place->second);
}

}  // namespace limpid::ui
