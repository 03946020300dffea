#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/image/stack.h"

namespace limpid {

/// How much is read of a frame that is too large to hold.
enum class Coverage {
  Whole,
  Sample,             ///< Only its patches: quick enough for a preview.
  SampleAndHotPixels  ///< Those, and the few whole planes that hot pixels are found in.
};

/// How frames are read to be measured.
struct Survey {
  Index3 most;  ///< The largest part that is held at once.
  Coverage coverage = Coverage::Whole;
};

/// One that takes about `bytes` of memory.
Survey surveyOf(const Source& source, std::int64_t bytes, Coverage coverage = Coverage::Whole);

/// One frame, held or on disk, as the measurements of the camera read it. It belongs to one thread.
class FrameParts {
 public:
  using Use = std::function<void(const Volume& part, Index3 origin)>;

  /// `frame` must outlive this.
  FrameParts(const Volume& frame, std::stop_token stop = {});
  FrameParts(const Source& source, Frame frame, const Survey& survey, std::stop_token stop);
  FrameParts(const FrameParts&) = delete;
  FrameParts& operator=(const FrameParts&) = delete;

  Index3 extent() const { return extent_; }
  const std::stop_token& stop() const { return stop_; }

  /// The whole frame, if it is held and resides on a GPU.
  const Volume* resident() const { return held_ && held_->resident() ? held_ : nullptr; }

  /// Whether forEach() visits only the patches.
  bool isSampled() const { return sampled_; }
  bool hasWholePlanes() const { return !sampled_ || coverage_ == Coverage::SampleAndHotPixels; }

  /// The share of the frame's voxels that forEach() visits.
  double share() const;

  /// Calls `use` for each part, or for those that are `wanted`, one at a time.
  void forEach(const Use& use, const std::function<bool(const Box&)>& wanted = {}) const;

  /// Calls `use`, on several threads, for each of a few hundred small boxes. They are spread evenly
  /// over the frame, and depend only on its extent.
  void forEachPatch(const std::function<void(std::size_t, const Volume&, Index3)>& use) const;
  const std::vector<Box>& patches() const { return patches_; }

  /// The largest box that should be read at once.
  Index3 most() const { return most_; }
  Volume read(const Box& box) const;

 private:
  const Source* source_ = nullptr;
  Frame frame_;
  Index3 extent_;
  Index3 most_;
  std::stop_token stop_;
  Coverage coverage_ = Coverage::Whole;
  bool sampled_ = false;
  std::vector<Box> patches_;
  std::vector<Volume> loaded_;  ///< The whole frame, or else the patches of a sample.
  const Volume* held_ = nullptr;
};

/// Calls `use(row, at)` with each row of `part` as floats that it may change, in order within each
/// plane, and with planes shared among threads.
void forEachRow(const Volume& part, const std::stop_token& stop,
                const std::function<void(std::span<float> row, Index3 at)>& use);

}  // namespace limpid
