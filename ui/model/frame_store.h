#pragma once

#include <atomic>

#include "ui/model/model.h"
#include "ui/picture/patch.h"
#include "ui/work/worker.h"

namespace limpid::ui {

/// The frames of a stack that are in memory. They are read in the background, starting with the
/// plane on show, and can be looked at while they fill.
class FrameStore : public Model {
 public:
  FrameStore();

  const std::shared_ptr<const Source>& source() const { return source_; }
  void setSource(std::shared_ptr<const Source> source);

  void want(const std::vector<Frame>& frames, std::int64_t plane);

  const Picture& picture() const { return picture_; }

  /// Whether every wanted frame has been read.
  bool ready() const;

  /// Empty unless reading.
  std::optional<double> progress() const;

 private:
  bool isWhole(Frame frame) const;
  void forgetUnwanted();
  void read(const Source& source, const std::vector<Frame>& frames, const Worker::Task& task);
  void compute(const Source& source, const std::vector<Frame>& frames, const Worker::Task& task);
  void publish(const Picture& patches, const Worker::Task& task);

  std::shared_ptr<const Source> source_;
  std::vector<Frame> wanted_;
  std::atomic<std::int64_t> plane_ = 0;
  Picture picture_;
  double progress_ = 0;
  Worker worker_;
};

}  // namespace limpid::ui
