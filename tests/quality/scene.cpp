#include "tests/quality/scene.h"

#include <cmath>
#include <random>

#include "core/psf/prepare.h"
#include "tests/support/solving.h"
#include "tests/support/volumes.h"

namespace limpid::test {

Volume scenePsf(double width) {
  const std::int64_t reach = std::llround(4 * width);
  const auto centre = static_cast<double>(reach);
  const double sigma = 1.3 * width;
  const Volume bell = gaussianVolume({2 * reach + 1, 2 * reach + 1, 2 * reach + 1},
                                     {centre, centre, centre}, {sigma, sigma, sigma});
  return normalisePsf(bell).kernel;
}

Volume sceneTruth(double brightness) {
  return makeVolume({44, 42, 22}, [&](Index3 at) {
    const auto inBall = [&](Index3 centre, double radius) {
      const Index3 from = at - centre;
      return std::hypot(from.x, from.y, from.z) < radius ? 1 : 0;
    };
    const bool spot = (at.x * 131 + at.y * at.y * 17 + at.z * 59 + at.x * at.z) % 499 == 0;
    return brightness * (inBall({13, 12, 10}, 8) + 2 * inBall({31, 29, 12}, 6) + (spot ? 8 : 0));
  });
}

Volume sceneImage(double brightness) {
  static const Volume kBlurred = blurDirectly(sceneTruth(1), scenePsf());
  return makeVolume(kBlurred.extent(), [&](Index3 at) { return brightness * kBlurred[at] + 2; });
}

Volume expose(const Volume& photons, const Sensor& sensor, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  return makeVolume(photons.extent(), [&](Index3 at) {
    const int counted = std::poisson_distribution<int>(photons[at])(random);
    return std::round(sensor.offset + sensor.gain * counted + sensor.readNoise * normal(random));
  });
}

}  // namespace limpid::test
