#pragma once

#include <chrono>
#include <string>

#include "core/base/observer.h"

namespace limpid::cli {

std::string lineOf(const Note& note);

/// Notes and progress on standard error: a bar on a terminal, and a line for each tenth in a log.
class Console {
 public:
  /// A quiet one shows warnings alone.
  explicit Console(bool quiet);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  Observer observer(std::stop_token stop);
  void note(const Note& note);

  /// Says that `file` is written, and how long everything took.
  void finish(const std::string& file);

 private:
  using Clock = std::chrono::steady_clock;

  void progress(double fraction);
  void eraseBar();

  bool quiet_;
  bool terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point firstProgress_;
  double firstFraction_ = 0;
  int shownPercent_ = 0;
  std::size_t barLength_ = 0;
};

}  // namespace limpid::cli
