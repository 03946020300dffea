#include "core/batch/batch.h"

#include <fmt/format.h>

#include "core/batch/batch_runner.h"

namespace limpid {

void BatchSummary::count(const BatchRow& row) {
  using enum BatchRow::State;
  done += row.state == Done ? 1 : 0;
  upToDate += row.state == UpToDate ? 1 : 0;
  unfinished += row.state == Waiting || row.state == Running ? 1 : 0;
  if (row.state == Failed) {
    failed.push_back(row);
  }
}

std::string describeSummary(const BatchSummary& summary) {
  std::string text = fmt::format("{} done", summary.done);
  for (const auto& [count, what] : {std::pair{summary.upToDate, "up to date"},
                                    {summary.unfinished, "unfinished"},
                                    {std::ssize(summary.failed), "failed"}}) {
    text += count > 0 ? fmt::format(", {} {}", count, what) : "";
  }
  return text + '.';
}

BatchSummary runBatch(const Batch& batch, const Placement& placement,
                      const BatchObserver& observer) {
  const Listing listing = listBatch(batch, observer);
  BatchRunner runner(placement, observer);
  createFolder(batch.outputFolder);
  return runner.runAll(listing.items);
}

}  // namespace limpid
