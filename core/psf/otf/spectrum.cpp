#include "core/psf/otf/spectrum.h"

#include <algorithm>
#include <numbers>
#include <vector>

#include "core/base/parallel.h"
#include "core/device/cpu/line_bundle.h"

namespace limpid {

Spectrum::Spectrum(Index3 extent)
    : extent_(extent),
      rowLength_(extent.x / 2 + 1),
      values_(Index3{2 * rowLength_, extent.y, extent.z}) {}

Spectrum::Spectrum(const Volume& volume) : Spectrum(volume.extent()) {
  const LinePlan plan(extent_.x);
  parallelFor(extent_.z, [&](std::int64_t z) {
    const float* voxels = &volume.voxels()[linearIndex({0, 0, z}, extent_)];
    Value* values = row(0, z);
    LineBundle(plan).transform(
        true, extent_.y, [&](std::int64_t y, std::int64_t x) { return voxels[y * extent_.x + x]; },
        [&](std::int64_t y, std::int64_t x, Value value) {
          if (x < rowLength_) {
            values[y * rowLength_ + x] = value;
          }
        });
  });
  transformAlong(1, true);
  transformAlong(2, true);
}

Spectrum::Value* Spectrum::row(std::int64_t y, std::int64_t z) {
  return reinterpret_cast<Value*>(&values_[{0, y, z}]);
}

Index3 Spectrum::indexOf(Index3 frequency) const {
  return {frequency.x, wrapIndex(frequency.y, extent_.y), wrapIndex(frequency.z, extent_.z)};
}

Spectrum::Value& Spectrum::operator[](Index3 frequency) {
  const auto [x, y, z] = indexOf(frequency);
  return row(y, z)[x];
}

Spectrum::Value Spectrum::operator[](Index3 frequency) const {
  const auto [x, y, z] = indexOf(frequency);
  return {values_[{2 * x, y, z}], values_[{2 * x + 1, y, z}]};
}

void Spectrum::forEach(const std::function<void(Index3, Value&)>& visit) {
  parallelFor(extent_.z, [&](std::int64_t z) {
    for (std::int64_t y = 0; y < extent_.y; ++y) {
      Value* values = row(y, z);
      for (std::int64_t x = 0; x < rowLength_; ++x) {
        visit({x, signedFrequency(y, extent_.y), signedFrequency(z, extent_.z)}, values[x]);
      }
    }
  });
}

void Spectrum::shift(Vector3 voxels) {
  const auto turn = [&](int axis, std::int64_t index) {
    const double cycles = voxels[axis] * signedFrequency(index, extent_[axis]) / extent_[axis];
    return Value(std::polar(1.0, -2 * std::numbers::pi * cycles));
  };
  std::vector<Value> alongX(rowLength_);
  for (std::int64_t x = 0; x < rowLength_; ++x) {
    alongX[x] = turn(0, x);
  }
  parallelFor(extent_.z, [&](std::int64_t z) {
    for (std::int64_t y = 0; y < extent_.y; ++y) {
      const Value ofRow = turn(1, y) * turn(2, z);
      std::ranges::transform(alongX, std::span(row(y, z), rowLength_), row(y, z),
                             [&](Value ofX, Value value) { return value * ofX * ofRow; });
    }
  });
}

void Spectrum::transformAlong(int axis, bool forward) {
  const std::int64_t stride = axis == 1 ? rowLength_ : rowLength_ * extent_.y;
  const LinePlan plan(extent_[axis]);
  parallelFor(axis == 1 ? extent_.z : extent_.y, [&](std::int64_t slab) {
    Value* first = axis == 1 ? row(0, slab) : row(slab, 0);
    LineBundle(plan).transform(
        forward, rowLength_, [&](std::int64_t x, std::int64_t i) { return first[i * stride + x]; },
        [&](std::int64_t x, std::int64_t i, Value value) { first[i * stride + x] = value; });
  });
}

Volume Spectrum::inverse() && {
  transformAlong(2, false);
  transformAlong(1, false);
  Volume volume(extent_);
  const LinePlan plan(extent_.x);
  const auto scale = static_cast<float>(1 / static_cast<double>(voxelCount(extent_)));
  parallelFor(extent_.z, [&](std::int64_t z) {
    const Value* values = row(0, z);
    float* voxels = &volume[{0, 0, z}];
    LineBundle(plan).transform(
        false, extent_.y,
        [&](std::int64_t y, std::int64_t x) {
          const Value* half = values + y * rowLength_;
          return x < rowLength_ ? half[x] : std::conj(half[extent_.x - x]);
        },
        [&](std::int64_t y, std::int64_t x, Value value) {
          voxels[y * extent_.x + x] = value.real() * scale;
        });
  });
  return volume;
}

}  // namespace limpid
