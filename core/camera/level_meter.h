#pragma once

#include "core/camera/defect_finder.h"
#include "core/camera/levels.h"

namespace limpid {

/// A stack as the solver is to see it.
struct Recording {
  std::shared_ptr<const Source> source;

  /// Null if `source` is as the camera gave it. Otherwise these defects are marked in it.
  std::shared_ptr<DefectFinder> marked;

  bool operator==(const Recording&) const = default;
};

/// What the time points of one channel share.
struct KnownCamera {
  ChannelDetector detector;
  PixelList hotPixels;
  bool widefield = false;
};

/// By channel.
using KnownCameras = std::map<std::int64_t, KnownCamera>;

/// Measures the frames of one stack, on one thread at a time. The answer for a frame does not
/// depend on which others were asked for.
class LevelMeter {
 public:
  /// `channels` has the settings of each. With `known`, the stack is taken for further time points
  /// of the one that they were learnt from.
  LevelMeter(Recording recording, std::vector<CameraSettings> channels, const Survey& survey,
             KnownCameras known = {});

  KnownCamera learn(std::int64_t channel, bool widefield, const std::stop_token& stop);

  /// `voxels`, if given, are the whole frame's. Only a `widefield` one may have flickered.
  Levels measure(Frame frame, const Volume* voxels, bool widefield, const std::stop_token& stop);

  /// From a sample, as presumed_levels.h explains. Empty if the frame has to be surveyed.
  std::optional<Levels> presume(Frame frame, bool widefield, const std::stop_token& stop);

 private:
  Defects unmarkedDefects(Frame frame, const FrameParts& parts);
  std::vector<NoiseBlock> blocksOf(Frame frame, const FrameParts& parts);
  const ChannelDetector& detectorOf(Frame frame, const FrameParts& parts);

  Recording recording_;
  std::vector<CameraSettings> channels_;
  Survey survey_;
  KnownCameras known_;
  DefectFinder finder_;
  std::map<std::int64_t, ChannelDetector> detectors_;
  std::unique_ptr<LevelMeter> sampler_;
};

/// For solving `part`, as if it were the frame, with levels that come from a sample of that.
Levels levelsOfPart(const Volume& part, const Levels& sampled, const CameraSwitches& switches,
                    bool widefield, const std::stop_token& stop);

}  // namespace limpid
