#include "app/cli/console.h"

#include <fmt/format.h>

#include <iostream>

#include "core/base/platform.h"
#include "core/base/text.h"

namespace limpid::cli {
namespace {

std::string formatDuration(std::chrono::duration<double> duration) {
  return formatSeconds(duration.count());
}

}  // namespace

std::string lineOf(const Note& note) {
  return (note.warning ? "Warning: " : "") + note.text;
}

Console::Console(bool quiet) : quiet_(quiet), terminal_(standardErrorIsTerminal()) {}

Console::~Console() {
  eraseBar();
}

Observer Console::observer(std::stop_token stop) {
  return {.stop = std::move(stop),
          .progress = [this](double fraction) { progress(fraction); },
          .note = [this](const Note& told) { note(told); }};
}

void Console::note(const Note& note) {
  if (note.warning || !quiet_) {
    eraseBar();
    std::cerr << lineOf(note) << '\n';
  }
}

void Console::finish(const std::string& file) {
  note({.text = fmt::format("Wrote {} in {}.", file, formatDuration(Clock::now() - start_))});
}

void Console::progress(double fraction) {
  constexpr int kBarWidth = 30;
  if (firstFraction_ == 0) {
    // Set-up is over by now, and says nothing about the pace to come.
    firstFraction_ = fraction;
    firstProgress_ = Clock::now();
  }
  const int step = terminal_ ? 1 : 10;
  const int percent = static_cast<int>(fraction * 100) / step * step;
  if (quiet_ || percent == shownPercent_) {
    return;
  }
  shownPercent_ = percent;
  std::string line = fmt::format("[{:<{}}] {:3} %", std::string(percent * kBarWidth / 100, '#'),
                                 kBarWidth, percent);
  if (fraction > firstFraction_ && fraction < 1) {
    const double toGo = (1 - fraction) / (fraction - firstFraction_);
    line += fmt::format(", {} left", formatDuration((Clock::now() - firstProgress_) * toGo));
  }
  eraseBar();
  std::cerr << line << (terminal_ ? "" : "\n");
  barLength_ = terminal_ ? line.size() : 0;
}

void Console::eraseBar() {
  if (barLength_ > 0) {
    std::cerr << '\r' << std::string(barLength_, ' ') << '\r';
    barLength_ = 0;
  }
}

}  // namespace limpid::cli
