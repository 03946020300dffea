#pragma once

#include <span>

#include "core/engine/job_log.h"
#include "core/engine/piece_solver.h"

namespace limpid {

/// One run of a divided job on the devices of this machine. The observer is called on the thread
/// that calls this.
class JobRun {
 public:
  /// Tells the user of the devices, the stack, the PSFs and the plan.
  JobRun(const PreparedJob& job, const JobPlan& plan, const PieceCost& cost, DeviceQueue& devices,
         const Observer& observer);

  const RunRecord& record() const { return log_.record(); }

  /// Measures what the tiles of each frame share.
  void prepare(PieceStore& store);

  /// Progress is that of `total` pieces, of which only these are still to do.
  void compute(std::span<const std::int64_t> pieces, std::int64_t total, PieceStore& store,
               EarlyFrame* early = nullptr);

 private:
  /// Calls `work` for each index below `count`, for several at once.
  void runLanes(std::int64_t count, double done, double total, PieceStore& store, EarlyFrame* early,
                const std::function<void(PieceSolver&, std::int64_t index)>& work);

  const PreparedJob& job_;
  Tiling tiling_;
  PieceCost cost_;
  DeviceQueue& devices_;
  const Observer& observer_;
  JobLog log_;
};

/// With the identities that its files have now: they may have changed by the time that it ends.
Recipe recordedRecipe(const PreparedJob& job);

/// What runJob() does, on devices that keep their memory afterwards.
void runPrepared(const PreparedJob& job, const Recipe& recorded, DeviceQueue& devices, Sink& sink,
                 const Observer& observer);

/// Adds to `record` the levels of the frames and how well their tiles meet, of which it tells the
/// user too.
void recordPieces(RunRecord& record, const PieceStore& store, const Tiling& tiling,
                  const StackInfo& result, const Observer& observer);

}  // namespace limpid
