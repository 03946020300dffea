#pragma once

#include <map>
#include <set>

#include "app/cli/console.h"
#include "core/batch/batch.h"

namespace limpid::cli {

/// A line for each stack as it ends, and the progress of all together.
class BatchConsole {
 public:
  /// A watch has no end to progress towards, and says what it waits for.
  BatchConsole(bool quiet, bool watching) : console_(quiet), watching_(watching) {}

  BatchObserver observer(std::stop_token stop);

  /// Throws Error, with the stacks concerned, if any failed.
  void finish(const BatchSummary& summary);

 private:
  void show(const BatchRow& row);
  void show(const BatchRow& row, const Note& note);

  Console console_;
  bool watching_;
  std::map<std::string, BatchRow> rows_;
  double finished_ = 0;
  std::set<std::string> said_;
};

}  // namespace limpid::cli
