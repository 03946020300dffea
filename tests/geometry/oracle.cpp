#include "tests/geometry/oracle.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

double basis(double offset, bool cubic) {
  const double d = std::abs(offset);
  return cubic ? (std::pow(std::max(2 - d, 0.0), 3) - 4 * std::pow(std::max(1 - d, 0.0), 3)) / 6
               : std::max(1 - d, 0.0);
}

/// Solves (c[i - 1] + 4 c[i] + c[i + 1]) / 6 = line[i] in place, by elimination.
void fitSpline(double* line, std::int64_t length, std::int64_t stride) {
  std::vector<double> diagonal(length, 4);
  line[0] *= 6;
  for (std::int64_t i = 1; i < length; ++i) {
    diagonal[i] -= 1 / diagonal[i - 1];
    line[i * stride] = 6 * line[i * stride] - line[(i - 1) * stride] / diagonal[i - 1];
  }
  for (std::int64_t i = length - 1; i >= 0; --i) {
    line[i * stride] =
        (line[i * stride] - (i + 1 < length ? line[(i + 1) * stride] : 0)) / diagonal[i];
  }
}

}  // namespace

double extendedValue(const Volume& image, Index3 at, Edges edges) {
  for (const int axis : kAxes) {
    const std::int64_t last = image.extent()[axis] - 1;
    std::int64_t& i = at[axis];
    while (i < 0 || i > last) {
      if (edges == Edges::Zero) {
        return 0;
      }
      if (edges == Edges::Wrap || last == 0) {
        i += i < 0 ? last + 1 : -last - 1;
      } else {
        i = i < 0 ? -i : 2 * last - i;
      }
    }
  }
  return image.valueAt(at);
}

Volume resampledByOracle(const Volume& image, const Resampling& resampling) {
  constexpr Index3 kMargin{32, 32, 32};
  const bool cubic = resampling.interpolation == Interpolation::Cubic;
  const Index3 padded = image.extent() + kMargin + kMargin;
  std::vector<double> values;
  forEachIndex(padded, [&](Index3 at) {
    values.push_back(extendedValue(image, at - kMargin, resampling.edges));
  });
  for (int axis = 0; cubic && axis < 3; ++axis) {
    forEachIndex(sliceOf(wholeBox(padded), axis, 0).extent, [&](Index3 at) {
      fitSpline(&values[linearIndex(at, padded)], padded[axis],
                linearIndex({axis == 0, axis == 1, axis == 2}, padded));
    });
  }
  return makeVolume(resampling.output, [&](Index3 at) -> double {
    const Vector3 place = resampling.toInput(toVector(at));
    Index3 corner;
    for (const int axis : kAxes) {
      if (resampling.edges == Edges::Valid &&
          (place[axis] < 0 || place[axis] > image.extent()[axis] - 1)) {
        return resampling.fill;
      }
      corner[axis] = std::llround(std::floor(place[axis])) - 1;
    }
    double total = 0;
    forEachIndex({4, 4, 4}, [&](Index3 tap) {
      const Vector3 offset = toVector(corner + tap) - place;
      total += basis(offset.x, cubic) * basis(offset.y, cubic) * basis(offset.z, cubic) *
               values.at(linearIndex(corner + tap + kMargin, padded));
    });
    return total;
  });
}

QString errorOf(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

Box randomBoxIn(Index3 extent, std::mt19937& random) {
  Box box;
  for (const int axis : kAxes) {
    box.origin[axis] = random() % extent[axis];
    box.extent[axis] = 1 + random() % (extent[axis] - box.origin[axis]);
  }
  return box;
}

bool identical(const Volume& a, const Volume& b) {
  return a.extent() == b.extent() &&
         std::ranges::equal(a.voxels(), b.voxels(), [](float p, float q) {
           return p == q || (std::isnan(p) && std::isnan(q));
         });
}

double distance(Vector3 a, Vector3 b) {
  const Vector3 apart = a - b;
  return std::isnan(apart.x + apart.y + apart.z)
             ? std::numeric_limits<double>::infinity()
             : std::max({std::abs(apart.x), std::abs(apart.y), std::abs(apart.z)});
}

}  // namespace limpid::test
