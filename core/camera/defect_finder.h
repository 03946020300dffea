#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "core/camera/defects.h"
#include "core/camera/settings.h"

namespace limpid {

/// The first, the middle and the last. What a channel's time points share is measured in these.
std::set<std::int64_t> referenceTimes(const StackInfo& stack);

/// Of a frame on its own. Saturation is found whatever the switches, to be told of.
Defects findDefects(const FrameParts& frame, const CameraSwitches& switches = {},
                    double hotThreshold = kUsualHotThreshold,
                    const PixelList* knownHotPixels = nullptr);

/// Finds the defects of a stack's frames, each once. Safe to use from any thread.
class DefectFinder {
 public:
  /// `switches` has those of each channel, or one for all.
  DefectFinder(std::shared_ptr<const Source> source, std::vector<CameraSwitches> switches,
               const Survey& survey, double hotThreshold = kUsualHotThreshold);

  /// A hot pixel is one at most reference times, since a bright spot may hide it at another.
  /// `parts`, if given, saves reading the frame.
  Defects of(Frame frame, const std::stop_token& stop, const FrameParts* parts = nullptr);

  /// Takes these for the channel's, and looks for no others. Before anything is asked.
  void assume(std::int64_t channel, PixelList hotPixels) {
    assumed_[channel] = std::move(hotPixels);
  }

  /// As the frame has them on its own.
  Defects alone(Frame frame, const FrameParts& parts);

 private:
  const Defects& examined(Frame frame, const std::stop_token& stop, const FrameParts* parts);

  std::shared_ptr<const Source> source_;
  std::vector<CameraSwitches> switches_;
  Survey survey_;
  double hotThreshold_;
  std::map<std::int64_t, PixelList> assumed_;
  std::mutex mutex_;
  std::map<Frame, Defects> found_;
};

}  // namespace limpid
