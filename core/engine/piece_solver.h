#pragma once

#include <future>
#include <map>
#include <mutex>

#include "core/camera/level_meter.h"
#include "core/engine/device_queue.h"
#include "core/engine/piece.h"
#include "core/engine/prepared_job.h"

namespace limpid {

LevelMeter meterFor(const PreparedJob& job, const Tiling& tiling);

/// Reads the first frame of a job while its GPU starts, if it is likely to be solved whole.
class EarlyFrame {
 public:
  EarlyFrame(const PreparedJob& job, const Placement& placement);
  EarlyFrame(const EarlyFrame&) = delete;
  EarlyFrame& operator=(const EarlyFrame&) = delete;
  ~EarlyFrame() { drop(); }

  /// Empty if it was not read.
  std::optional<Volume> take();
  void drop();

 private:
  std::stop_source stop_;
  std::future<Volume> reading_;
};

/// Takes the pieces of one job from their source, through a device, to their store. Several threads
/// may each compute one at once.
class PieceSolver {
 public:
  /// Called on the computing threads.
  struct Listener {
    std::function<void(double shareOfPiece)> advanced;
    std::function<void(Frame, const Levels&)> measured;
  };

  PieceSolver(const PreparedJob& job, const Tiling& tiling, const PieceCost& cost,
              DeviceQueue& devices, PieceStore& store, Listener listener, std::stop_token stop);

  /// `early` must outlive this.
  void use(EarlyFrame& early) { early_ = &early; }

  /// Measures what the tiles of a frame share, unless the store has it.
  void prepare(Frame frame);

  void compute(const Piece& piece);

 private:
  /// The solver's boxes that the piece, and the layers beyond its far faces, are made from.
  struct Estimates {
    Volume tile;
    Triple<std::optional<Volume>> beyond;
  };

  FrameFacts factsOf(Frame frame, const Volume* whole, bool mayPresume);
  Levels levelsOfTile(Frame frame, const FrameFacts& facts, const Volume& tile);
  Volume read(const Piece& piece, const Box& box);
  Estimates solve(const Piece& piece);
  void finish(const Piece& piece, Estimates estimates);
  Box layerBeyond(const Piece& piece, int axis) const;
  void inSteps(const Steps& steps, const std::function<void()>& work);

  const PreparedJob& job_;
  const Tiling tiling_;
  const PieceCost cost_;
  DeviceQueue& devices_;
  PieceStore& store_;
  Listener listener_;
  std::stop_token stop_;
  EarlyFrame* early_ = nullptr;

  std::mutex measuring_;
  LevelMeter meter_;
  std::map<Frame, FrameFacts> facts_;
};

}  // namespace limpid
