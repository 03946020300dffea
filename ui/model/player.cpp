#include "ui/model/player.h"

namespace limpid::ui {

Player::Player(Position& position) {
  constexpr int kMillisecondsOnShow = 140;
  dwell_.setSingleShot(true);
  dwell_.setInterval(kMillisecondsOnShow);
  connect(&dwell_, &QTimer::timeout, this, [this, &position] {
    position.setFrame({(position.frame().time + 1) % timePoints_, position.frame().channel});
  });
}

void Player::update(std::int64_t timePoints, bool isOnShow) {
  timePoints_ = timePoints;
  isPlaying_ = isPlaying_ && timePoints > 1;
  if (!isPlaying_ || !isOnShow) {
    dwell_.stop();
  } else if (!dwell_.isActive()) {
    dwell_.start();
  }
}

}  // namespace limpid::ui
