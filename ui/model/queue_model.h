#pragma once

#include <QTimer>
#include <functional>
#include <map>

#include "core/batch/slurm/cluster.h"
#include "ui/model/microscope_model.h"
#include "ui/model/model.h"
#include "ui/work/worker.h"

namespace limpid::ui {

/// A batch with the window's recipe. Between runs its rows say what a run would find; a run keeps
/// the recipe that it started with.
class QueueModel : public Model {
  Q_OBJECT

 public:
  enum class Activity { Idle, Running, Watching, OnSlurm };

  struct Row {
    BatchRow row;
    QStringList warnings;
  };

  QueueModel();

  void follow(Recipe recipe, const MicroscopeModel& microscopes);
  /// In place of follow(). A restored queue gets its microscope once that has been read.
  void keepRecipe(const MicroscopeModel& microscopes);
  void setPlacement(const Placement& placement) { placement_ = placement; }
  /// The name of the one that its recipe is from, if any.
  const std::string& microscope() const { return microscope_; }
  void restore(const Batch& batch, const std::string& microscope);

  const Batch& batch() const { return batch_; }

  /// These do nothing during a run.
  void edit(const std::function<void(Batch&)>& change);
  void add(const std::vector<std::filesystem::path>& inputs);

  void start(bool watch);
  void sendToSlurm(const SlurmOptions& options);
  void stop();

  /// Whether closing the window would end a run that has not been told to stop.
  bool atStake() const { return runner_.busy() && activity_ != Activity::OnSlurm && !stopping_; }

  Activity activity() const { return runner_.busy() ? activity_ : Activity::Idle; }
  bool listing() const { return rest_.isActive() || lister_.busy(); }

  const std::vector<Row>& rows() const { return rows_; }
  BatchSummary summary() const;

  /// What matched and how it is grouped, or why the batch cannot run.
  const std::vector<Note>& notes() const { return notes_; }

  /// The page of pictures and verdicts that the last run wrote; empty if none.
  const std::filesystem::path& page() const { return page_; }

 signals:
  void started();
  void rowChanged(int index);
  void rowsCleared();

 private:
  using Run = std::function<BatchSummary(const BatchObserver&)>;

  void list();
  void begin(Activity activity, const Run& run);
  BatchObserver observerFor(const Worker::Task& task);
  void clearRows();
  void show(const BatchRow& row, const QString& warning = {});

  Batch batch_;
  std::string microscope_;
  Placement placement_;
  Activity activity_ = Activity::Idle;
  bool stopping_ = false;
  std::vector<Row> rows_;
  std::map<std::string, int> places_;
  std::vector<Note> notes_;
  std::filesystem::path page_;
  QTimer rest_;
  Worker lister_;
  Worker runner_;
};

}  // namespace limpid::ui
