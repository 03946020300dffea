#pragma once

#include <QTimer>

#include "ui/model/position.h"

namespace limpid::ui {

/// Steps through the time points, round and round. None is left before it has been seen.
class Player : public Model {
 public:
  explicit Player(Position& position);

  bool isPlaying() const { return isPlaying_; }
  void setPlaying(bool playing) { assign(isPlaying_, playing); }

  /// `isOnShow`: the present time point has been read, and its result or preview is there.
  void update(std::int64_t timePoints, bool isOnShow);

 private:
  std::int64_t timePoints_ = 1;
  bool isPlaying_ = false;
  QTimer dwell_;
};

}  // namespace limpid::ui
