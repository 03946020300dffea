#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace limpid {

/// For benchmarks: the median wall-clock time of `work`, which must wait for its device.
template <class Work>
double medianMilliseconds(const Work& work) {
  constexpr int kWarmUps = 2;
  constexpr int kRuns = 15;
  std::vector<double> times;
  for (int run = -kWarmUps; run < kRuns; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    if (run >= 0) {
      times.push_back(taken.count());
    }
  }
  std::ranges::sort(times);
  return times[kRuns / 2];
}

}  // namespace limpid
