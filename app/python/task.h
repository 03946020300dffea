#pragma once

#include <atomic>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "core/image/stack.h"

namespace limpid::python {

/// Work on a thread of its own, which never touches Python. The caller asks how it is going, and so
/// stays free to take Ctrl-C.
class Task {
 public:
  /// Gives the stack that it has made, if it makes one.
  using Work = std::function<std::shared_ptr<Source>(const Observer&)>;

  explicit Task(Work work);

  /// Whether it has ended.
  bool wait(double seconds) const;

  /// Returns once it has ended.
  void stop();

  /// Once it has ended. Throws what the work threw.
  std::shared_ptr<Source> result() { return outcome_.get(); }

  double fraction() const { return fraction_; }

  /// Those since the last call.
  std::vector<Note> takeNotes();

 private:
  std::atomic<double> fraction_ = 0;
  std::mutex mutex_;
  std::vector<Note> notes_;
  std::future<std::shared_ptr<Source>> outcome_;
  std::jthread thread_;
};

/// Runs `work` once no other has any of these devices. Each job plans for all the memory that is
/// free, and uses all the cores, or `threads` of them.
void inTurn(std::string_view devices, std::optional<int> threads, const std::stop_token& stop,
            const std::function<void()>& work);

}  // namespace limpid::python
