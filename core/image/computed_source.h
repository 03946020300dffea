#pragma once

#include <functional>
#include <memory>

#include "core/image/stack.h"

namespace limpid {

/// A stack whose boxes are computed as they are read. One large box costs far less than its planes.
class ComputedSource : public Source {
 public:
  /// Its result is converted if the stack is float.
  using Compute = std::function<Volume(Frame, const Box&, std::stop_token)>;

  ComputedSource(StackInfo info, Compute compute);

  const StackInfo& info() const override { return info_; }
  void read(Frame frame, const Box& box, std::span<std::byte> voxels) const override;
  Volume readBox(Frame frame, const Box& box, std::stop_token stop) const override;

 private:
  StackInfo info_;
  Compute compute_;
};

/// The voxels of `source` with other metadata.
std::unique_ptr<Source> withInfo(std::shared_ptr<const Source> source, StackInfo info);

/// Shares `source` without owning it.
inline std::shared_ptr<const Source> borrow(const Source& source) {
  return {std::shared_ptr<const Source>(), &source};
}

}  // namespace limpid
