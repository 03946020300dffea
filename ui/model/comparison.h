#pragma once

#include <algorithm>

#include "core/base/observer.h"
#include "core/recipe/recipe.h"
#include "ui/model/model.h"
#include "ui/picture/patch.h"
#include "ui/picture/slice_image.h"

namespace limpid::ui {

enum class ViewMode { Raw, Result, Split, SideBySide, Residual };

/// A preview that was pinned, to compare later ones with.
struct Candidate {
  QString name;
  Recipe recipe;
  Picture picture;
};

/// Which pictures the panes show, and what the result is compared with.
class Comparison : public Model {
 public:
  static constexpr std::size_t kMostCandidates = 4;

  /// The mode that was chosen, and the one in effect: a held key shows the raw data.
  ViewMode mode() const { return mode_; }
  ViewMode shownMode() const { return rawHeld_ ? ViewMode::Raw : mode_; }
  void setMode(ViewMode mode) { assign(mode_, mode); }
  void holdRaw(bool held) { assign(rawHeld_, held); }

  /// Whether the slice panes show maximum projections. The residual is never projected.
  bool wantsProjection() const { return projects_; }
  bool projects() const { return projects_ && mode_ != ViewMode::Residual; }
  void setProjection(bool projects) { assign(projects_, projects); }

  /// Where the split lies, from 0 at the left of the result to 1 at its right.
  double wipe() const { return wipe_; }
  void setWipe(double wipe) { assign(wipe_, std::clamp(wipe, 0.0, 1.0)); }

  const std::vector<Candidate>& candidates() const { return candidates_; }
  bool full() const { return candidates_.size() >= kMostCandidates; }
  void pin(const Recipe& recipe, const Picture& picture);
  void unpin(std::size_t index);
  void unpinAll();

  /// The candidate on the left of a comparison; empty for the raw data.
  std::optional<std::size_t> reference() const { return reference_; }
  void compareWith(std::optional<std::size_t> candidate);

 private:
  ViewMode mode_ = ViewMode::Result;
  bool rawHeld_ = false;
  bool projects_ = false;
  double wipe_ = 0.5;
  std::vector<Candidate> candidates_;
  int pinned_ = 0;
  std::optional<std::size_t> reference_;
};

/// "20 iterations, TV 0.002".
QString summarise(const Recipe& recipe);

/// The same, with whatever else tells it from the other candidates.
QString summarise(const Candidate& candidate, const std::vector<Candidate>& all);

}  // namespace limpid::ui
