#include "app/cli/batch_console.h"

#include <fmt/format.h>

#include <utility>
#include "core/base/text.h"

namespace limpid::cli {
namespace {

double shareFinished(const BatchRow& row) {
  using enum BatchRow::State;
  return row.state == Waiting || row.state == Running ? row.progress : 1;
}

}  // namespace

BatchObserver BatchConsole::observer(std::stop_token stop) {
  return {.stop = std::move(stop),
          .note = [this](const Note& note) { console_.note(note); },
          .changed = [this](const BatchRow& row) { show(row); },
          .noteOnRow = [this](const BatchRow& row, const Note& note) { show(row, note); }};
}

void BatchConsole::finish(const BatchSummary& summary) {
  std::string text = describeSummary(summary);
  if (summary.failed.empty()) {
    console_.note({.text = text});
    return;
  }
  for (const BatchRow& row : summary.failed) {
    text += fmt::format("\n  {}: {}", row.name, row.message);
  }
  throw Error(text);
}

void BatchConsole::show(const BatchRow& row) {
  using enum BatchRow::State;
  const BatchRow before = std::exchange(rows_[row.key], row);
  const auto say = [&](const std::string& text, bool warning = false) {
    console_.note({.text = fmt::format("{}: {}", row.name, text), .warning = warning});
  };
  const std::string remark = row.message.empty() ? "" : ' ' + row.message;
  if (row.state == Done) {
    say(fmt::format("wrote {}.{}", pathToText(row.output), remark));
  } else if (row.state == UpToDate) {
    say("up to date, skipped." + remark);
  } else if (row.state == Failed) {
    say("failed. " + row.message, true);
  } else if (watching_ && row.state == Waiting && !row.message.empty()) {
    say("waiting. " + row.message);
  }
  finished_ += shareFinished(row) - shareFinished(before);
  // Until every row is known, the first to end would seem to be all.
  if (!watching_ && !before.key.empty()) {
    console_.observer({}).progress(std::min(1.0, finished_ / rows_.size() + 1e-9));
  }
}

// Most notes are the same for every stack, and each result records its own.
void BatchConsole::show(const BatchRow& row, const Note& note) {
  if (note.warning || (note.topic != Note::Topic::Background && said_.insert(note.text).second)) {
    console_.note({note.topic, fmt::format("{}: {}", row.name, note.text), note.warning});
  }
}

}  // namespace limpid::cli
