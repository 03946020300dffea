#pragma once

#include <QTimer>

#include <functional>

#include "ui/model/auto_model.h"
#include "ui/model/channel_edits.h"
#include "ui/model/comparison.h"
#include "ui/model/contrast.h"
#include "ui/model/device_model.h"
#include "ui/model/fit_model.h"
#include "ui/model/inputs.h"
#include "ui/model/kept_settings.h"
#include "ui/model/microscope_model.h"
#include "ui/model/opening.h"
#include "ui/model/plan_model.h"
#include "ui/model/player.h"
#include "ui/model/projected_picture.h"
#include "ui/model/queue_model.h"
#include "ui/model/recipe_model.h"
#include "ui/model/report_model.h"
#include "ui/model/result_model.h"
#include "ui/model/steps_model.h"
#include "ui/preview/preview.h"
#include "ui/preview/preview_box.h"
#include "ui/preview/previews.h"
#include "ui/preview/sweep.h"

namespace limpid::ui {

/// The deconvolved picture on show. It stays until a newer one is ready.
struct Shown {
  enum class Kind { Nothing, Rough, Preview, Final };

  Kind kind = Kind::Nothing;
  std::int64_t channel = 0;  ///< The one that is furthest from done, or else the chosen one.
  int iteration = 0;
  bool outOfDate = false;
  Picture picture;
  Picture residual;
};

/// All the models of one window, kept in step with each other. Its changed() comes from the event
/// loop, once for any number of changes, when the models agree again.
class Session : public Model {
  Q_OBJECT

 public:
  /// `deviceName` is as openDevice() takes it.
  explicit Session(const std::string& deviceName);

  /// In the background. If a file cannot be opened, everything stays as it was.
  void open(const OpenRequest& request);
  bool opening() const { return opener_.busy(); }

  bool hasStack() const { return file_ != nullptr; }
  const std::shared_ptr<const Source>& file() const { return file_; }
  const std::filesystem::path& stackPath() const { return path_; }
  const StackInfo& stack() const;
  VoxelSize voxelSize() const { return voxelSizeFor(recipe.value(), stack().voxelSize); }

  /// The stack after all steps. Positions, boxes and pictures are in its voxels.
  const StackInfo& shownStack() const { return hasStack() ? steps.latest()->output() : stack(); }

  bool deconvolves() const { return channels.method() == MethodKind::Deconvolve; }

  /// Whether the stack is a result whose own raw stack was not found.
  bool lacksRaw() const { return lacksRaw_ && !recipe.canUndo(); }
  /// Whether a result has been opened, and its settings are untouched.
  bool isReviewing() const { return lacksRaw() || (result.isReopened() && !recipe.canUndo()); }
  const KeptSettings& kept() const { return kept_; }

  bool live() const { return live_; }
  void setLive(bool live);

  /// Pins the present preview as soon as it is complete.
  void pin();
  bool canPin() const { return !preview.jobs().empty() && !comparison.full() && !result.busy(); }

  void startSweep(const SweepAxis& across, const SweepAxis& down);

  /// Whether the method needs a PSF, and there is neither a file nor a model.
  bool lacksPsf() const;

  bool canDeconvolve() const;

  /// Whether the device in use is one GPU of several.
  bool hasSeveralGpus() const;

  /// For the full job and the queue.
  Placement placement() const;

  /// Into `file`, or else into memory. It waits for Auto.
  void deconvolve(const std::optional<std::filesystem::path>& file = {});

  bool waitsForAuto() const { return afterAuto_.has_value(); }
  /// Stops the job, the report, the fit and Auto.
  void cancel();
  bool canCancel() const { return result.busy() || quality.busy() || isChoosing(); }
  /// Whether the fit or Auto is at work.
  bool isChoosing() const { return fit.busy() || automatic.searching(); }

  /// Whether the result was made with the present parameters and PSFs.
  bool resultIsCurrent() const;

  const Shown& shown() const { return shown_; }

  RecipeModel recipe;
  DeviceModel devices;
  Position position;
  ChannelEdits channels{recipe, position};
  Player player{position};
  StepsModel steps;
  FrameStore raw;       ///< The file's values, moved as the steps move them.
  FrameStore prepared;  ///< What the solver sees, where that is not `raw`.
  Inputs inputs;
  PreviewBox box{position};
  Previews preview;
  Sweep sweep;
  ResultModel result;
  Contrast contrast;
  Comparison comparison;
  ProjectedPicture rawProjection;
  ProjectedPicture resultProjection;
  ProjectedPicture pinProjection;
  MicroscopeModel microscopes{recipe};
  FitModel fit{recipe};
  AutoModel automatic{recipe};
  ReportModel quality;
  PlanModel plan;
  QueueModel queue;

 signals:
  void stackOpened();

  /// The stack is one of several in its file, and was not the user's choice.
  void seriesAssumed();

  /// The steps have given the stack on show another size.
  void reshaped();

 private:
  void adopt(const Opened& opened);
  void takeRecipe(const Opened& opened);
  void propagate();
  void updateProjections();
  bool isTimePointOnShow() const;
  void followSteps();
  void readFrames(const std::vector<Frame>& frames);
  void findFocus();
  bool canSolve() const;
  PreviewJob bareJob(Frame frame) const;
  std::optional<Study> studyWith(const Recipe& settings) const;
  void updateAuto();
  void updatePreview();
  void updatePlan();
  void updateShown();
  void updateContrast();

  std::filesystem::path path_;
  std::shared_ptr<const Source> file_;
  StackInfo grid_;                        ///< What the position and the box were last fitted to.
  std::optional<Index3> firstCrosshair_;  ///< Until the stack has been read.
  Shown shown_;
  KeptSettings kept_;
  bool lacksRaw_ = false;

  /// What the next stack takes its settings from. Looking at results leaves it as it is.
  struct LastWork {
    Recipe recipe;
    std::optional<StackInfo> stack;
    QString name;
    bool hasMicroscope = false;
  };
  LastWork last_;
  std::optional<std::optional<std::filesystem::path>> afterAuto_;  ///< A job, with its file.
  bool live_ = true;
  bool deconvolved_ = true;  ///< What the contrast was last set for.
  bool pinWanted_ = false;
  bool propagating_ = false;
  QTimer announcement_;
  Worker opener_;
};

/// Calls `refresh` now, and after changes for as long as `observer` lives.
void observe(const Session& session, const QObject* observer, const std::function<void()>& refresh);

}  // namespace limpid::ui
