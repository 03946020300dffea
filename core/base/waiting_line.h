#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "core/base/errors.h"

namespace limpid {

/// Those who wait for one thing are served in the order they came, so that a large piece is not
/// overtaken for ever.
class WaitingLine {
 public:
  /// Calls `take` under the lock until it succeeds, then `work`, then `giveBack` under the lock.
  void borrow(std::mutex& mutex, const std::stop_token& stop, const auto& take, const auto& work,
              const auto& giveBack) {
    std::unique_lock lock(mutex);
    const std::int64_t ticket = tickets_++;
    waiting_.push_back(ticket);
    const bool taken =
        changed_.wait(lock, stop, [&] { return waiting_.front() == ticket && take(); });
    std::erase(waiting_, ticket);
    changed_.notify_all();
    if (!taken) {
      throw Cancelled();
    }
    lock.unlock();
    const auto release = [&](void*) {
      lock.lock();
      giveBack();
      changed_.notify_all();
    };
    const std::unique_ptr<void, decltype(release)> borrowed(this, release);
    work();
  }

 private:
  std::condition_variable_any changed_;
  std::deque<std::int64_t> waiting_;
  std::int64_t tickets_ = 0;
};

}  // namespace limpid
