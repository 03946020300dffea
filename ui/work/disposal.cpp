#include "ui/work/disposal.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace limpid::ui {
namespace {

class Disposal {
 public:
  static Disposal& instance() {
    static Disposal disposal;
    return disposal;
  }

  void add(std::shared_ptr<const void> object) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(object));
    idle_ = false;
    changed_.notify_all();
  }

  void waitUntilIdle() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return idle_; });
  }

 private:
  void serve(const std::stop_token& quit) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, quit, [&] { return !waiting_.empty(); })) {
      auto objects = std::exchange(waiting_, {});
      lock.unlock();
      objects.clear();
      lock.lock();
      idle_ = waiting_.empty();
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<std::shared_ptr<const void>> waiting_;
  bool idle_ = true;
  std::jthread thread_{[this](const std::stop_token& quit) { serve(quit); }};
};

}  // namespace

void freeInBackground(std::shared_ptr<const void> object) {
  Disposal::instance().add(std::move(object));
}

void waitUntilFreed() {
  Disposal::instance().waitUntilIdle();
}

}  // namespace limpid::ui
