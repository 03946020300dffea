#pragma once

#include <cstdint>
#include <functional>

namespace limpid {

/// Threads that parallelFor() may use: the cores this process may run on, unless limited.
int threadCount();
void limitThreads(int count);

/// Calls `work(i)` for each i in [0, count), on several threads, and rethrows the first exception.
/// A call from within another one runs on its caller's thread.
void parallelFor(std::int64_t count, const std::function<void(std::int64_t)>& work);

}  // namespace limpid
