#include "core/engine/job_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "core/base/errors.h"

namespace limpid {
namespace {

/// Hands calls from the threads that work to the one that waits for them.
class Mailbox {
 public:
  void post(std::function<void()> call) {
    if (std::this_thread::get_id() == owner_) {
      call();
      return;
    }
    const std::scoped_lock lock(mutex_);
    calls_.push_back(std::move(call));
    posted_.notify_one();
  }

  /// Waits for at least one.
  void deliver() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return !calls_.empty(); });
    const auto calls = std::exchange(calls_, {});
    lock.unlock();
    for (const auto& call : calls) {
      call();
    }
  }

 private:
  std::thread::id owner_ = std::this_thread::get_id();
  std::mutex mutex_;
  std::condition_variable posted_;
  std::vector<std::function<void()>> calls_;
};

Note describeSeams(double mismatch) {
  constexpr double kVisible = 0.01;
  return {Note::Topic::Quality,
          fmt::format("Where tiles meet, they differ by {} %.{}",
                      mismatch < 1e-4 ? "under 0.01" : fmt::format("{:.2f}", 100 * mismatch),
                      mismatch > kVisible ? " Seams may show. Allow more memory." : ""),
          mismatch > kVisible};
}

}  // namespace

JobRun::JobRun(const PreparedJob& job, const JobPlan& plan, const PieceCost& cost,
               DeviceQueue& devices, const Observer& observer)
    : job_(job),
      tiling_(plan.tiling),
      cost_(cost),
      devices_(devices),
      observer_(observer),
      log_(job, observer) {
  log_.describeDevices(devices.names(), devices.whyNoGpu());
  // That takes voxels to the host.
  if (!devices.placement().isResident) {
    log_.signStack();
  }
  log_.describeStack();
  log_.describeChannels();
  log_.describePlan(plan);
}

void JobRun::prepare(PieceStore& store) {
  const std::int64_t frames = job_.result.frameCount();
  runLanes(frames, 0, 1, store, nullptr, [&](PieceSolver& solver, std::int64_t index) {
    solver.prepare(job_.result.frameAt(index));
  });
}

void JobRun::compute(std::span<const std::int64_t> pieces, std::int64_t total, PieceStore& store,
                     EarlyFrame* early) {
  if (early != nullptr && (tiling_.streamed || pieces.empty() || pieces.front() != 0)) {
    early->drop();
  }
  runLanes(std::ssize(pieces), static_cast<double>(total - std::ssize(pieces)),
           static_cast<double>(total), store, early, [&](PieceSolver& solver, std::int64_t index) {
             solver.compute({pieces[index], tiling_, job_.result});
           });
}

void JobRun::runLanes(std::int64_t count, double done, double total, PieceStore& store,
                      EarlyFrame* early,
                      const std::function<void(PieceSolver&, std::int64_t)>& work) {
  Mailbox mailbox;
  const auto advanced = [&](double share) {
    mailbox.post([&, share] {
      done += share;
      // The shares of the last piece add up to one only nearly.
      observer_.progress(total - done < 1e-6 ? 1 : done / total);
    });
  };
  const auto measured = [&](Frame frame, const Levels& levels) {
    mailbox.post([this, frame, levels] { log_.describeFrame(frame, levels); });
  };
  std::stop_source stop;
  const std::stop_callback forward(observer_.stop, [&] { stop.request_stop(); });
  PieceSolver solver(job_, tiling_, cost_, devices_, store, {advanced, measured}, stop.get_token());
  if (early != nullptr) {
    solver.use(*early);
  }

  std::atomic<std::int64_t> next = 0;
  std::int64_t running = std::min<std::int64_t>(count, devices_.piecesAtOnce());
  std::exception_ptr failure;
  const auto lane = [&](const std::stop_token& abandoned) {
    const std::stop_callback abandon(abandoned, [&] { stop.request_stop(); });
    try {
      for (std::int64_t index = next++; index < count; index = next++) {
        throwIfCancelled(stop.get_token());
        work(solver, index);
      }
    } catch (...) {
      // Posted before the others are stopped, so that it is the cause that is rethrown.
      mailbox.post([&, own = std::current_exception()] { failure = failure ? failure : own; });
      stop.request_stop();
    }
    mailbox.post([&] { --running; });
  };
  if (running == 1) {
    lane({});
  }
  std::vector<std::jthread> lanes(running);
  std::ranges::generate(lanes, [&] { return std::jthread(lane); });
  while (running > 0) {
    mailbox.deliver();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  throwIfCancelled(observer_.stop);
}

void recordPieces(RunRecord& record, const PieceStore& store, const Tiling& tiling,
                  const StackInfo& result, const Observer& observer) {
  for (std::int64_t index = 0; index < result.frameCount(); ++index) {
    const std::optional<FrameFacts> facts = store.factsOf(result.frameAt(index));
    record.frames.push_back(facts ? std::optional(facts->levels) : std::nullopt);
  }
  if (std::ranges::all_of(record.frames, [](const auto& levels) { return !levels; })) {
    record.frames.clear();
  }
  if (tiling.count() == 1 || record.frames.empty()) {
    return;
  }
  double worst = 0;
  std::vector<TileFaces> tiles(tiling.count());
  for (std::int64_t piece = 0; piece < result.frameCount() * tiling.count();) {
    std::ranges::generate(tiles, [&] { return store.facesOf(piece++); });
    worst = std::max(worst, seamMismatch(tiling, tiles));
  }
  record.findings["seam-mismatch"] = fmt::format("{:.2g}", worst);
  record.notes.push_back(describeSeams(worst));
  observer.note(record.notes.back());
}

}  // namespace limpid
