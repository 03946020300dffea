#include "core/engine/device_queue.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <mutex>

#include "core/base/mapped.h"
#include "core/base/platform_heap.h"
#include "core/base/waiting_line.h"
#include "core/engine/devices.h"
#include "core/engine/region_run.h"

namespace limpid {

struct DeviceQueue::Worker {
  std::shared_ptr<const Backend> backend;
  std::optional<std::int64_t> room;
  std::unique_ptr<RegionRun> solver;
  bool busy = false;
};

struct DeviceQueue::State {
  std::int64_t freeHostBytes = availableHostMemory();
  std::vector<Worker> workers;
  std::string whyNoGpu;
  std::mutex roomMutex;

  std::mutex mutex;
  WaitingLine forMemory;
  WaitingLine forSolver;
  WaitingLine forSteps;
  int pieces = 0;
  int piecesInSteps = 0;
  std::int64_t bufferBytes = 0;
  std::int64_t solverBytes = 0;  ///< The most that any solver may be holding.

  std::shared_future<void> opening;  // Last, so that its thread ends first.
};

DeviceQueue::DeviceQueue(Placement placement)
    : placement_(std::move(placement)), state_(std::make_unique<State>()) {
  checkDeviceNames(placement_.device);
  if (placement_.memoryLimit) {
    returnFreedMemoryAtOnce();
  }
  state_->opening = std::async(std::launch::async, [this] {
    Devices devices = openDevices(placement_.device);
    for (const auto& backend : devices.backends) {
      state_->workers.push_back({backend, {}, std::make_unique<RegionRun>(backend)});
    }
    state_->whyNoGpu = devices.whyNoGpu + devices.passedOver;
    devices.backends.front()
        ->freeBytes();  // Starting a GPU takes as long as reading a large frame.
  });
}

DeviceQueue::~DeviceQueue() {
  state_->opening.wait();
}

DeviceQueue::State& DeviceQueue::opened() const {
  std::shared_future(state_->opening).get();
  return *state_;
}

int DeviceQueue::jobsAtOnce() const {
  // Preparing a PSF takes memory that no plan counts.
  return onCpu() && placement_.memoryLimit ? workers() : piecesAtOnce();
}

int DeviceQueue::workers() const {
  return static_cast<int>(opened().workers.size());
}

bool DeviceQueue::onCpu() const {
  return backend(0).id() == "cpu";
}

const Backend& DeviceQueue::backend(int worker) const {
  return *opened().workers[worker].backend;
}

std::shared_ptr<const Backend> DeviceQueue::first() const {
  return opened().workers.front().backend;
}

std::string DeviceQueue::names() const {
  const auto each = tabulated(workers(), [&](int worker) { return backend(worker).name(); });
  return workers() > 1 && std::ranges::count(each, each.front()) == workers()
             ? fmt::format("{} x {}", workers(), each.front())
             : fmt::format("{}", fmt::join(each, " and "));
}

const std::string& DeviceQueue::whyNoGpu() const {
  return opened().whyNoGpu;
}

std::int64_t DeviceQueue::room(int worker) const {
  // For kernels as they load, and for the rounding of allocations.
  constexpr std::int64_t kDriverBytes = std::int64_t{192} << 20;
  State& state = opened();
  const std::scoped_lock lock(state.roomMutex);
  if (!state.workers[worker].room) {
    const Backend& device = backend(worker);
    const auto isOnIt = [&](const Worker& each) { return each.backend->id() == device.id(); };
    const std::int64_t all = onCpu() ? hostRoom()
                                     : std::min(device.freeBytes() - kDriverBytes,
                                                placement_.memoryLimit.value_or(INT64_MAX));
    const std::int64_t share =
        std::max<std::int64_t>(all, 0) / std::ranges::count_if(state.workers, isOnIt);
    for (Worker& each : state.workers) {
      if (isOnIt(each)) {
        each.room = share;
      }
    }
  }
  return state.workers[worker].room.value_or(0);
}

std::int64_t DeviceQueue::hostRoom() const {
  const std::int64_t free = state_->freeHostBytes - placement_.resultBytes;
  return onCpu() ? std::min(free, placement_.memoryLimit.value_or(free)) : free;
}

std::int64_t DeviceQueue::hostBytes(const PieceCost& cost, int pieces) const {
  return cost.psfBytes + pieces * cost.bufferBytes +
         (onCpu() ? std::min(pieces, workers()) * cost.solverBytes + cost.stepBytes : 0);
}

void DeviceQueue::withMemory(const PieceCost& cost, const std::stop_token& stop,
                             const std::function<void()>& work) {
  State& state = opened();
  const auto take = [&] {
    const std::int64_t solverBytes = std::max(state.solverBytes, cost.solverBytes);
    const std::int64_t withIt = cost.psfBytes + state.bufferBytes + cost.bufferBytes +
                                (onCpu() ? workers() * solverBytes + cost.stepBytes : 0);
    if (state.pieces > 0 && (state.pieces == piecesAtOnce() || withIt > hostRoom())) {
      return false;
    }
    if (state.pieces == 0 && state.solverBytes != cost.solverBytes) {
      for (Worker& worker : state.workers) {
        worker.solver = std::make_unique<RegionRun>(worker.backend);
      }
    }
    state.solverBytes = state.pieces == 0 ? cost.solverBytes : solverBytes;
    state.bufferBytes += cost.bufferBytes;
    ++state.pieces;
    return true;
  };
  state.forMemory.borrow(state.mutex, stop, take, work, [&] {
    state.bufferBytes -= cost.bufferBytes;
    --state.pieces;
  });
}

void DeviceQueue::withSolver(const PieceCost& cost, const std::stop_token& stop,
                             const std::function<void(RegionRun&)>& work) {
  State& state = opened();
  int chosen = 0;
  const auto take = [&] {
    for (chosen = 0; chosen < workers(); ++chosen) {
      // Every plan fits the first.
      if (Worker& worker = state.workers[chosen];
          !worker.busy && (chosen == 0 || cost.solverBytes + cost.stepBytes <= room(chosen))) {
        return worker.busy = true;
      }
    }
    return false;
  };
  const auto solve = [&] {
    RegionRun& solver = *state.workers[chosen].solver;
    solver.setMemoryLimit(room(chosen) - cost.stepBytes);
    work(solver);
  };
  state.forSolver.borrow(state.mutex, stop, take, solve, [&] {
    state.workers[chosen].solver->dropData();
    state.workers[chosen].busy = false;
  });
}

void DeviceQueue::withSteps(const std::stop_token& stop, const std::function<void()>& work) {
  State& state = opened();
  const auto take = [&] {
    const bool free = state.piecesInSteps < 2;
    state.piecesInSteps += free ? 1 : 0;
    return free;
  };
  state.forSteps.borrow(state.mutex, stop, take, work, [&] { --state.piecesInSteps; });
}

}  // namespace limpid
