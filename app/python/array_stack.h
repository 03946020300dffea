#pragma once

#include <array>
#include <mutex>
#include <string_view>

#include "core/image/stack.h"

namespace limpid::python {

/// An array as Python describes it, in the order T, C, Z, Y, X.
struct ArrayLayout {
  std::uintptr_t address = 0;
  std::array<std::int64_t, 5> shape{};
  std::array<std::int64_t, 5> strides{};  ///< In bytes.
  std::string type;                       ///< NumPy's code, such as "<u2".
  std::optional<int> gpu;
};

/// A caller's array, which must outlive this. It is written to only as a Sink, of floats.
class ArrayStack final : public Source, public Sink {
 public:
  /// `metadata` is as infoToJson() gives it. Throws UsageError for an array past the limits.
  ArrayStack(ArrayLayout layout, std::string_view metadata);

  const StackInfo& info() const override { return info_; }
  void read(Frame frame, const Box& box, std::span<std::byte> voxels) const override;
  Volume readBox(Frame frame, const Box& box, std::stop_token stop) const override;
  void write(Frame frame, Index3 origin, const Volume& part) override;
  void finish(const std::string& provenance) override { info_.provenance = provenance; }

  std::optional<int> gpu() const { return layout_.gpu; }

  /// Null on the host. It starts the GPU, and waits until the array is ready.
  const std::shared_ptr<const Residence>& residence() const;

 private:
  Strided samplesOf(Frame frame, const Box& box) const;

  ArrayLayout layout_;
  StackInfo info_;
  mutable std::once_flag arrived_;
  mutable std::shared_ptr<const Residence> residence_;
};

}  // namespace limpid::python
