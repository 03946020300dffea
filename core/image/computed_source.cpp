#include "core/image/computed_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace limpid {
namespace {

class Relabelled final : public Source {
 public:
  Relabelled(std::shared_ptr<const Source> source, StackInfo info)
      : source_(std::move(source)), info_(std::move(info)) {}

  const StackInfo& info() const override { return info_; }
  Index3 chunk() const override { return source_->chunk(); }

  void read(Frame frame, const Box& box, std::span<std::byte> voxels) const override {
    source_->read(frame, box, voxels);
  }

  Volume readBox(Frame frame, const Box& box, std::stop_token stop) const override {
    Volume part = source_->readBox(frame, box, stop);
    part.setVoxelSize(info_.voxelSize);
    return part;
  }

 private:
  std::shared_ptr<const Source> source_;
  StackInfo info_;
};

}  // namespace

ComputedSource::ComputedSource(StackInfo info, Compute compute)
    : info_(std::move(info)), compute_(std::move(compute)) {}

void ComputedSource::read(Frame frame, const Box& box, std::span<std::byte> voxels) const {
  const Volume part = readBox(frame, box, {});
  std::ranges::copy(part.bytes(), voxels.begin());
}

Volume ComputedSource::readBox(Frame frame, const Box& box, std::stop_token stop) const {
  throwIfCancelled(stop);
  const std::int64_t bytes = voxelCount(box.extent) * sampleBytes(info_.type);
  if (const std::int64_t room = availableHostMemory(); bytes > room) {
    throw OutOfMemory(fmt::format(
        "A step's result of {} voxels needs {} of memory, and {} is free. Crop the stack first.",
        formatExtent(box.extent), formatBytes(bytes), formatBytes(room)));
  }
  Volume part = compute_(frame, box, stop);
  if (info_.type == SampleType::Float32 && part.type() != info_.type) {
    part = toFloat(part);
  }
  part.setVoxelSize(info_.voxelSize);
  return part;
}

std::unique_ptr<Source> withInfo(std::shared_ptr<const Source> source, StackInfo info) {
  return std::make_unique<Relabelled>(std::move(source), std::move(info));
}

}  // namespace limpid
