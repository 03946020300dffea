#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/image/box.h"
#include "core/image/stack.h"

namespace limpid {

inline constexpr int kWidestProfile = 201;

struct ProfileLine {
  Index3 from;
  Index3 to;
  int normal = 2;  ///< Of the slice that it is drawn in, and is widened in.
  int width = 1;   ///< So many parallel lines, a voxel apart, are averaged.

  bool operator==(const ProfileLine&) const = default;
};

/// Values at even steps along a line. One is empty where its voxels are unknown or not finite.
struct Profile {
  std::string name;
  double step = 1;
  std::vector<std::optional<double>> values;
};

/// Empty outside the stack.
using VoxelValues = std::function<std::optional<double>(Index3)>;

/// Whether its length is known in micrometres. If not, it counts in voxels.
bool isCalibratedAlong(const ProfileLine& line, const VoxelSize& size);

/// From one of the parallel lines to the next, in voxels.
Vector3 strideAcross(const ProfileLine& line, Vector3 voxelSize);

/// About once a voxel, with linear interpolation between voxels.
Profile sampleProfile(const ProfileLine& line, Vector3 voxelSize, const VoxelValues& valueAt);

/// Where a peak falls to half its height above the profile's lowest value.
struct HalfMaximum {
  double from = 0;
  double to = 0;
  double level = 0;
  double peak = 0;

  double fwhm() const { return to - from; }
};

/// Of one object in profiles along one line: the last profile's peak at the distance `near`, or
/// else its highest. One is empty if it does not fall that far on both sides.
std::vector<std::optional<HalfMaximum>> halfMaximaOf(std::span<const Profile> profiles,
                                                     std::optional<double> near = {});

/// "_channel_2_time_5", for a profile's name. Without what the stack has only one of.
std::string suffixForFrame(const StackInfo& stack, Frame frame);

/// Of profiles along one line. `unit` is "um" or "px".
std::string profilesToCsv(std::span<const Profile> profiles, std::string_view unit);

}  // namespace limpid
