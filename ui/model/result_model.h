#pragma once

#include <QElapsedTimer>
#include <future>

#include "core/engine/job.h"
#include "core/io/writing.h"
#include "ui/model/frame_store.h"

namespace limpid::ui {

/// The full job, and the last result that one gave. A job that fails or is cancelled leaves the
/// earlier result as it was.
class ResultModel : public Model {
  Q_OBJECT

 public:
  enum class Activity { Idle, Solving, Saving };

  struct Job {
    std::shared_ptr<const Source> source;
    Recipe recipe;
    Placement placement;
    std::optional<std::filesystem::path> file;  ///< Where to write, if not into memory.
    PreparedPsfs psfs;  ///< As previewed, even if their files have changed since.
    std::shared_ptr<const Pipeline> pipeline;  ///< Likewise.
    std::filesystem::path input;               ///< What `source` was opened from.
  };

  ResultModel();

  /// Begins once `deviceFree` is ready.
  void start(const Job& job, const std::shared_future<void>& deviceFree);
  /// Takes one that was made earlier with `recipe`.
  void reopen(const std::filesystem::path& file, const std::shared_ptr<const Source>& result,
              const Recipe& recipe);
  bool isReopened() const { return isReopened_; }

  void save(const std::filesystem::path& file);

  /// For the files that are written from now on.
  void setWriting(Writing writing) { writing_ = writing; }

  void cancel() { worker_.cancel(); }

  /// Stops any work and drops the result.
  void clear();

  Activity activity() const { return worker_.busy() ? activity_ : Activity::Idle; }
  bool busy() const { return worker_.busy(); }
  MethodKind runningMethod() const { return runningMethod_; }
  double progress() const { return progress_; }
  std::optional<double> secondsLeft() const;

  bool exists() const { return frames_.source() != nullptr; }
  bool unsaved() const { return exists() && !file_; }
  const std::optional<std::filesystem::path>& file() const { return file_; }
  const Recipe& recipe() const { return recipe_; }
  /// None if it was reopened.
  const PreparedPsfs& psfs() const { return psfs_; }

  /// Whether the result is not in memory, and writing `file` would change it.
  bool isReadFrom(const std::filesystem::path& file) const;

  /// Whether these have the same voxels as the PSFs that the result was made with.
  bool wasMadeWith(const PreparedPsfs& psfs) const;

  /// What the result's job had to say.
  const std::vector<Note>& notes() const { return notes_; }

  FrameStore& frames() { return frames_; }
  const FrameStore& frames() const { return frames_; }

 signals:
  void solved(double seconds);
  void saved();
  void cancelled();

 private:
  void begin(Activity activity, Worker::Work work);

  Activity activity_ = Activity::Idle;
  MethodKind runningMethod_ = MethodKind::Deconvolve;
  double progress_ = 0;
  QElapsedTimer clock_;
  Writing writing_;
  Recipe recipe_;
  std::optional<std::filesystem::path> file_;
  PreparedPsfs psfs_;
  bool isReopened_ = false;
  std::vector<Note> notes_;
  std::vector<Note> notesOfRunningJob_;
  FrameStore frames_;
  Worker worker_;
};

}  // namespace limpid::ui
