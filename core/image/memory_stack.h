#pragma once

#include <memory>
#include <vector>

#include "core/image/stack.h"

namespace limpid {

/// A stack held in memory. It may be read once it has been written.
class MemoryStack : public Source, public Sink {
 public:
  /// Throws OutOfMemory if the whole stack cannot fit.
  explicit MemoryStack(StackInfo info);

  /// A stack of one frame.
  explicit MemoryStack(Volume volume);

  const StackInfo& info() const override { return info_; }
  void read(Frame frame, const Box& box, std::span<std::byte> voxels) const override;
  void write(Frame frame, Index3 origin, const Volume& part) override;
  void finish(const std::string& provenance) override { info_.provenance = provenance; }

  std::shared_ptr<const Volume> volume(Frame frame) const;

 private:
  StackInfo info_;
  std::vector<std::shared_ptr<Volume>> frames_;
};

}  // namespace limpid
