#pragma once

#include "ui/model/model.h"
#include "ui/picture/patch.h"
#include "ui/work/worker.h"

namespace limpid::ui {

/// The maximum projections of a picture, made in the background. Each stands for the slice at
/// position 0 along its normal.
class ProjectedPicture : public Model {
 public:
  ProjectedPicture();

  /// Only the whole patches of `frames` are projected.
  void follow(const Picture& picture, const std::vector<Frame>& frames);

  /// The last ones stay until newer ones are ready.
  const Picture& picture() const { return projected_; }
  bool isCurrent() const { return isWhole_ && done_ == wanted_; }
  bool isCoarse() const { return !done_.empty() && done_.front().isReduced(); }

 private:
  void start();

  Picture wanted_;
  bool isWhole_ = true;
  Picture done_;
  Picture projected_;
  Worker worker_;
};

}  // namespace limpid::ui
