#include "core/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "core/base/platform.h"

namespace limpid {
namespace {

std::atomic<int> threadLimit = 0;
thread_local bool insideParallelFor = false;

}  // namespace

int threadCount() {
  const int limit = threadLimit;
  return limit > 0 ? limit : usableCores();
}

void limitThreads(int count) {
  threadLimit = count;
}

// Plain threads rather than OpenMP or TBB, whose prebuilt runtimes hide their synchronisation from
// the thread sanitizer. Starting them costs microseconds; the loops here take milliseconds.
void parallelFor(std::int64_t count, const std::function<void(std::int64_t)>& work) {
  const std::int64_t threads = insideParallelFor ? 1 : std::min<std::int64_t>(count, threadCount());
  if (threads <= 1) {
    for (std::int64_t i = 0; i < count; ++i) {
      work(i);
    }
    return;
  }

  std::atomic<std::int64_t> next = 0;
  std::exception_ptr failure;
  std::mutex failureMutex;
  const auto takeWork = [&] {
    insideParallelFor = true;
    try {
      for (std::int64_t i = next++; i < count; i = next++) {
        work(i);
      }
    } catch (...) {
      next = count;
      const std::scoped_lock lock(failureMutex);
      failure = failure ? failure : std::current_exception();
    }
    insideParallelFor = false;
  };
  {
    std::vector<std::jthread> helpers(threads - 1);
    std::ranges::generate(helpers, [&] { return std::jthread(takeWork); });
    takeWork();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace limpid
