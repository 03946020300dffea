#pragma once

#include <algorithm>
#include <complex>

#include "core/base/platform.h"
#include "core/device/cpu/line_kernels.h"

namespace limpid {

/// Transforms any complex lines of one length, several at a time. It belongs to one thread.
class LineBundle {
 public:
  explicit LineBundle(const LinePlan& plan, const LineKernels& kernels = lineKernels())
      : plan_(plan),
        kernels_(kernels),
        lanes_(kernels.lanes()),
        memory_(allocateHostMemory(8 * lanes_ * (plan.tables().length + plan.spareLength()))) {}

  /// For each of `count` lines, takes `read(line, index)` and gives `write(line, index, value)`,
  /// unnormalised and in natural order.
  void transform(bool forward, std::int64_t count, const auto& read, const auto& write) const {
    const std::int64_t length = plan_.tables().length;
    auto* samples = reinterpret_cast<float*>(memory_.get());
    const auto at = [&](std::int64_t index, bool isFrequency) {
      return samples + 2 * lanes_ * (isFrequency ? plan_.place(index) : index);
    };
    for (std::int64_t first = 0; first < count; first += lanes_) {
      const std::int64_t lines = std::min(lanes_, count - first);
      for (std::int64_t index = 0; index < length; ++index) {
        float* sample = at(index, !forward);
        for (std::int64_t lane = 0; lane < lanes_; ++lane) {
          const std::complex<float> value = read(first + std::min(lane, lines - 1), index);
          sample[lane] = value.real();
          sample[lanes_ + lane] = value.imag();
        }
      }
      forward ? kernels_.forward(plan_.tables(), samples, at(length, false), {})
              : kernels_.inverse(plan_.tables(), samples, at(length, false), {});
      for (std::int64_t index = 0; index < length; ++index) {
        const float* sample = at(index, forward);
        for (std::int64_t lane = 0; lane < lines; ++lane) {
          write(first + lane, index, std::complex(sample[lane], sample[lanes_ + lane]));
        }
      }
    }
  }

 private:
  const LinePlan& plan_;
  const LineKernels& kernels_;
  std::int64_t lanes_;
  HostMemory memory_;
};

}  // namespace limpid
