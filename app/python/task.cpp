#include "app/python/task.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <set>
#include <utility>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/engine/devices.h"

namespace limpid::python {

Task::Task(Work work) {
  std::packaged_task run([this, work = std::move(work)](std::stop_token stop) {
    const auto note = [this](const Note& told) {
      const std::scoped_lock lock(mutex_);
      notes_.push_back(told);
    };
    return work({std::move(stop), [this](double done) { fraction_ = done; }, note});
  });
  outcome_ = run.get_future();
  thread_ = std::jthread(std::move(run));
}

bool Task::wait(double seconds) const {
  return outcome_.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
}

void Task::stop() {
  thread_ = {};
}

std::vector<Note> Task::takeNotes() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(notes_, {});
}

void inTurn(std::string_view devices, std::optional<int> threads, const std::stop_token& stop,
            const std::function<void()>& work) {
  struct Turns {
    std::mutex mutex;
    std::condition_variable_any ended;
    std::set<std::string> busy;
  };
  // Never destroyed, since the interpreter may exit while a daemon thread waits.
  static Turns& turns = *new Turns;
  std::unique_lock lock(turns.mutex);
  const auto isFree = [&] {
    return std::ranges::none_of(
        turns.busy, [&](const std::string& other) { return mayShareDevice(devices, other); });
  };
  if (!turns.ended.wait(lock, stop, isFree)) {
    throw Cancelled();
  }
  const auto mine = turns.busy.emplace(devices).first;
  limitThreads(threads.value_or(0));
  lock.unlock();
  const auto leave = [&](void*) {
    lock.lock();
    turns.busy.erase(mine);
    limitThreads(0);
    turns.ended.notify_all();
  };
  const std::unique_ptr<void, decltype(leave)> turn(&turns, leave);
  work();
}

}  // namespace limpid::python
