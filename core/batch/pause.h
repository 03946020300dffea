#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace limpid {

using Seconds = std::chrono::duration<double>;

/// Sleeps. Returns false, and at once, when asked to stop.
inline bool pauseFor(Seconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace limpid
