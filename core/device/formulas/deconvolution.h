#pragma once

// The per-voxel steps of the iteration, shared by every device. A step is given a few voxels of a
// convolution's output and their position, and returns those of the next convolution's input.
//
// Names follow docs/development/algorithms.md: the estimate is x, and the probe is v, the point
// ahead of x at which the next update is made.

#include <cfloat>

#include "core/device/formulas/data.h"
#include "core/device/formulas/probe.h"
#include "core/device/formulas/sensitivity.h"

namespace limpid::formulas {

/// Anything dimmer becomes zero, before it can become a slow denormal number.
inline constexpr float kLeastEstimate = 1e-20F;

/// x = v = `level` wherever the camera sees; or, given data, the nearest of their voxels.
struct Start {
  Int3 grid;
  Sensitivity sensitivity;
  float* estimate = nullptr;
  float* previous = nullptr;
  float level = 1;

  Data data;
  Int3 dataOrigin;  ///< On the estimate's grid.
  float inverseScale = 1;
  float noiseFloor = 0;  ///< In units of the scale.
  float least = 0;

  template <int Width>
  LIMPID_INLINE Lanes<Width> operator()(const Lanes<Width>&, Int3 at, LaneSums<Width>&) const {
    const Lanes<Width> share = sensitivity.at<Width>(at);
    const Lanes<Width> start =
        data.samples == nullptr
            ? allLanes<Width>(level)
            : eachLane<Width>([&](int i) { return nearestLight(at + Int3{i} - dataOrigin); });
    const auto marked =
        eachLane<Width>([&](int i) { return share[i] > kLeastSensitivity ? start[i] : kUnseen; });
    storeLanes(marked, previous + offsetOf(at, grid));
    storeLanes(marked, estimate + offsetOf(at, grid));
    return Lead()(marked, marked);
  }

 private:
  LIMPID_INLINE float nearestLight(Int3 at) const {
    const auto within = [](int position, int length) {
      return smaller(larger(position, 0), length - 1);
    };
    const float counts = data.counts<1>(
        {within(at.x, data.width), within(at.y, data.padded.y), within(at.z, data.padded.z)})[0];
    const float known = counts < 0 ? data.leastSaturated() : counts;
    return data.weightOf(counts) > 0 ? larger(known * inverseScale - noiseFloor, least) : level;
  }
};

/// H'ratio -> the new x, and the next v.
struct Update {
  Int3 grid;
  Sensitivity sensitivity;
  Probe probe;
  float* next = nullptr;  ///< It may be the probe's `previous`.
  Lead nextLead;
  float shift = 0;
  /// The most by which a step may multiply or divide a voxel; 0 for no limit.
  float mostFactor = 0;

  /// The penalty's at v, if there is one.
  const float* gradient = nullptr;
  const float* curvature = nullptr;

  /// For Biggs-Andrews, the last update's change g', which this one's change g replaces. The sums
  /// are <g, g'> over <g', g'>.
  float* change = nullptr;
  bool hasLastChange = false;

  template <int Width>
  LIMPID_INLINE Lanes<Width> operator()(const Lanes<Width>& correction, Int3 at,
                                        LaneSums<Width>& sums) const {
    const std::int64_t offset = offsetOf(at, grid);
    const Lanes<Width> last = loadLanes<Width>(probe.estimate + offset);
    const Lanes<Width> point = probe.lead(last, loadLanes<Width>(probe.previous + offset));
    const Lanes<Width> share = sensitivity.at<Width>(at);
    const Lanes<Width> light =
        eachLane<Width>([&](int i) { return point[i] * larger(correction[i] + shift, 0.0F); });
    Lanes<Width> solved = gradient != nullptr
                              ? withPenalty(light, share, point, offset)
                              : eachLane<Width>([&](int i) { return light[i] / share[i]; });
    if (mostFactor > 0) {
      solved = eachLane<Width>([&](int i) {
        return smaller(larger(solved[i], point[i] * (1 / mostFactor)), point[i] * mostFactor);
      });
    }
    const Lanes<Width> estimate = eachLane<Width>([&](int i) {
      return last[i] < 0 ? kUnseen : solved[i] > kLeastEstimate ? solved[i] : 0;
    });
    storeLanes(estimate, next + offset);
    if (change != nullptr) {
      compare(eachLane<Width>([&](int i) { return larger(estimate[i], 0.0F) - point[i]; }), offset,
              sums);
    }
    return nextLead(estimate, last);
  }

 private:
  template <int Width>
  LIMPID_INLINE void compare(const Lanes<Width>& latest, std::int64_t offset,
                             LaneSums<Width>& sums) const {
    const Lanes<Width> last = hasLastChange ? loadLanes<Width>(change + offset) : Lanes<Width>{};
    sums = {eachLane<Width>([&](int i) { return sums.numerator[i] + latest[i] * last[i]; }),
            eachLane<Width>([&](int i) { return sums.denominator[i] + last[i] * last[i]; })};
    storeLanes(latest, change + offset);
  }

  /// The positive root of A x^2 + (s + g - A v) x - e = 0.
  template <int Width>
  LIMPID_INLINE Lanes<Width> withPenalty(const Lanes<Width>& light, const Lanes<Width>& share,
                                         const Lanes<Width>& point, std::int64_t offset) const {
    const Lanes<Width> slope = loadLanes<Width>(gradient + offset);
    const Lanes<Width> bend = loadLanes<Width>(curvature + offset);
    return eachLane<Width>([&](int i) {
      // Dividing through keeps b * b finite whatever the weight.
      const float unit = 1 / (bend[i] + share[i]);
      const float a = bend[i] * unit;
      const float b = (slope[i] - bend[i] * point[i] + share[i]) * unit;
      const float e = light[i] * unit;
      const float root = sqrtf(b * b + 4 * a * e);
      // Of the root's two forms, the one that does not cancel.
      return (b > 0 ? 2 * e : root - b) / (b > 0 ? b + root : 2 * a);
    });
  }
};

/// m: how much each voxel of the data counts.
struct Mask {
  Data data;

  template <int Width>
  LIMPID_INLINE Lanes<Width> operator()(const Lanes<Width>&, Int3 at, LaneSums<Width>&) const {
    const Lanes<Width> counts = data.counts<Width>(at);
    return eachLane<Width>([&](int i) { return data.weightOf(counts[i]); });
  }
};

struct Load {
  Int3 grid;
  Probe from;

  template <int Width>
  LIMPID_INLINE Lanes<Width> operator()(const Lanes<Width>&, Int3 at, LaneSums<Width>&) const {
    return from.load<Width>(offsetOf(at, grid));
  }
};

struct Store {
  Int3 extent;  ///< Of what is stored, whose rows may be shorter or longer than the grid's.
  float* to = nullptr;

  template <int Width>
  LIMPID_INLINE Lanes<Width> operator()(const Lanes<Width>& values, Int3 at,
                                        LaneSums<Width>&) const {
    if (at.x < extent.x) {
      storeLanes(values, to + offsetOf(at, extent));
    }
    return values;
  }
};

/// Lays a kernel on the grid with its centre at the origin, for a convolver to make its OTF from.
struct PlaceKernel {
  Int3 grid;
  const float* kernel = nullptr;
  Int3 extent;
  Int3 centre;
  float gain = 1;
  float gainOfWrappedX = 1;  ///< -1 for a transform that is negacyclic along x.

  template <int Width>
  LIMPID_INLINE Lanes<Width> operator()(const Lanes<Width>&, Int3 at, LaneSums<Width>&) const {
    const Int3 row{0, (at.y + centre.y) % grid.y, (at.z + centre.z) % grid.z};
    if (row.y >= extent.y || row.z >= extent.z) {
      return {};
    }
    return eachLane<Width>([&](int i) {
      const bool wrapped = at.x + i + centre.x >= grid.x;
      const int tap = at.x + i + centre.x - (wrapped ? grid.x : 0);
      const float value = tap < extent.x ? kernel[offsetOf(row, extent) + tap] : 0;
      return value * gain * (wrapped ? gainOfWrappedX : 1);
    });
  }
};

}  // namespace limpid::formulas
