#pragma once

#include "core/image/volume.h"

namespace limpid::test {

/// A Gaussian of unit sum, `width` times as wide as the one that blurs the scene.
Volume scenePsf(double width = 1);

/// Spots and balls, in photons.
Volume sceneTruth(double brightness);

/// The scene as the lens shows it: photons, on a background of 2.
Volume sceneImage(double brightness);

struct Sensor {
  double gain = 1;
  double offset = 0;
  double readNoise = 0;  ///< In counts.
};

/// Whole counts, as floats.
Volume expose(const Volume& photons, const Sensor& sensor, unsigned seed);

}  // namespace limpid::test
