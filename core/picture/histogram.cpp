#include "core/picture/histogram.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace limpid {
namespace {

std::vector<float> sampleOf(const Volume& volume) {
  constexpr std::int64_t kSamples = 1 << 18;
  const std::int64_t count = voxelCount(volume.extent());
  std::int64_t stride = count / kSamples + 1;
  while (std::gcd(stride, volume.extent().x) > 1) {
    ++stride;  // Otherwise only a few columns would be seen.
  }
  std::vector<float> sample;
  sample.reserve(count / stride + 1);
  volume.visit([&](auto voxels) {
    for (std::int64_t i = 0; i < count; i += stride) {
      if (const auto value = static_cast<float>(voxels[i]); std::isfinite(value)) {
        sample.push_back(value);
      }
    }
  });
  return sample;
}

double quantile(std::vector<float>& values, double fraction) {
  const auto nth = values.begin() + std::lround(fraction * (values.size() - 1));
  std::ranges::nth_element(values, nth);
  return *nth;
}

}  // namespace

Histogram measureHistogram(const Volume& volume) {
  Histogram histogram;
  std::vector<float> sample = sampleOf(volume);
  if (sample.empty()) {
    return histogram;
  }
  const auto [least, most] = std::ranges::minmax(sample);
  histogram.range = {least, most > least ? most : least + std::max(1.0, std::abs(1.0 * least))};
  histogram.usable = {quantile(sample, 0.001), quantile(sample, 0.9998)};
  if (histogram.usable.high <= histogram.usable.low) {
    histogram.usable = histogram.range;
  }
  const double binsPerUnit = histogram.counts.size() / (histogram.range.high - least);
  for (const double value : sample) {
    const auto bin = static_cast<std::size_t>((value - least) * binsPerUnit);
    ++histogram.counts[std::min(bin, histogram.counts.size() - 1)];
  }
  return histogram;
}

}  // namespace limpid
