#include "core/engine/job.h"

#include <map>
#include <mutex>
#include <numeric>

#include "core/engine/job_run.h"
#include "core/engine/tiling/planner.h"
#include "core/image/computed_source.h"
#include "core/io/file_reference.h"

namespace limpid {
namespace {

class SinkStore : public PieceStore {
 public:
  explicit SinkStore(Sink& sink) : sink_(sink) {}

  std::optional<FrameFacts> factsOf(Frame frame) const override {
    const std::scoped_lock lock(factsMutex_);
    const auto found = facts_.find(frame);
    return found == facts_.end() ? std::nullopt : std::optional(found->second);
  }

  void keep(Frame frame, const FrameFacts& facts) override {
    const std::scoped_lock lock(factsMutex_);
    facts_[frame] = facts;
  }

  void keep(const Piece& piece, const Volume& voxels, const TileFaces& faces) override {
    const std::scoped_lock lock(sinkMutex_);
    sink_.write(piece.frame, piece.box.origin, voxels);
    faces_[piece.number] = faces;
  }

  TileFaces facesOf(std::int64_t piece) const override { return faces_.at(piece); }

 private:
  mutable std::mutex factsMutex_;
  std::map<Frame, FrameFacts> facts_;
  std::mutex sinkMutex_;
  Sink& sink_;
  std::map<std::int64_t, TileFaces> faces_;
};

}  // namespace

JobPlan planJob(const Source& source, const Recipe& recipe, const Placement& placement,
                const Observer& observer, PreparedPsfs psfs,
                std::shared_ptr<const Pipeline> pipeline) {
  const DeviceQueue devices(placement);
  const PreparedJob job(borrow(source), recipe, placement, observer, std::move(psfs),
                        std::move(pipeline));
  const Planner planner(job, devices);
  return planner.planOf(planner.divide());
}

Recipe recordedRecipe(const PreparedJob& job) {
  Recipe recorded = withChoice(job.recipe, {}, job.pipeline->solverInfo());
  visitFiles(recorded, [](std::filesystem::path& file) { file = identifyFile(file); });
  return recorded;
}

void runJob(const Source& source, const Recipe& recipe, const Placement& placement, Sink& sink,
            const Observer& observer, PreparedPsfs psfs, std::shared_ptr<const Pipeline> pipeline) {
  DeviceQueue devices(placement);
  const PreparedJob job(borrow(source), recipe, placement, observer, std::move(psfs),
                        std::move(pipeline));
  runPrepared(job, recordedRecipe(job), devices, sink, observer);
}

void runPrepared(const PreparedJob& job, const Recipe& recorded, DeviceQueue& devices, Sink& sink,
                 const Observer& observer) {
  EarlyFrame early(job, devices.placement());
  const Planner planner(job, devices);
  const JobPlan plan = planner.planOf(planner.divide());

  JobRun run(job, plan, planner.costOf(plan.tiling), devices, observer);
  SinkStore store(sink);
  std::vector<std::int64_t> pieces(plan.pieces());
  std::iota(pieces.begin(), pieces.end(), 0);
  run.compute(pieces, plan.pieces(), store, &early);

  RunRecord record = run.record();
  recordPieces(record, store, plan.tiling, job.result, observer);
  sink.finish(provenanceToJson(recorded, record));
}

}  // namespace limpid
