#include "core/picture/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/picture/planes.h"

namespace limpid {
namespace {

std::optional<double> interpolatedAt(Vector3 point, const VoxelValues& valueAt) {
  constexpr double kRounding = 1e-9;
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Index3 at;
    double weight = 1;
    for (const int axis : kAxes) {
      at[axis] = static_cast<std::int64_t>(std::floor(point[axis])) + (corner >> axis & 1);
      weight *= 1 - std::abs(point[axis] - at[axis]);
    }
    if (weight > kRounding) {
      const std::optional<double> value = valueAt(at);
      if (!value || !std::isfinite(*value)) {
        return std::nullopt;
      }
      sum += weight * *value;
    }
  }
  return sum;
}

/// Where the values first fall to `level`, going from `peak` in `direction`, in steps.
std::optional<double> crossingFrom(const Profile& profile, std::ptrdiff_t peak, int direction,
                                   double level) {
  const auto& values = profile.values;
  for (auto at = peak + direction; at >= 0 && at < std::ssize(values) && values[at];
       at += direction) {
    if (*values[at] <= level) {
      return at - direction * (level - *values[at]) / (*values[at - direction] - *values[at]);
    }
  }
  return std::nullopt;
}

std::ptrdiff_t climbFrom(const Profile& profile, std::ptrdiff_t at) {
  const auto& values = profile.values;
  while (true) {
    const auto highest = std::max_element(values.begin() + std::max<std::ptrdiff_t>(at - 1, 0),
                                          values.begin() + std::min(at + 2, std::ssize(values)));
    if (*highest <= values[at]) {
      return at;
    }
    at = highest - values.begin();
  }
}

using ProfileValues = std::span<const std::optional<double>>;

double lowestOf(ProfileValues values) {
  return std::ranges::min(values, {}, [](auto value) { return value.value_or(HUGE_VAL); })
      .value_or(0);
}

/// A deskewed or shifted file has zeros around its data, which lie on the camera's offset.
std::optional<double> floorInsideFill(ProfileValues values, double peak) {
  constexpr std::ptrdiff_t kBlended = 2;
  constexpr std::ptrdiff_t kShortest = 12;
  constexpr double kLevelEnough = 0.6;
  constexpr double kTimesNoise = 4;
  const auto isData = [](std::optional<double> value) { return value.value_or(0) != 0; };
  const auto margin = [&](auto side) {
    const std::ptrdiff_t zeros = std::ranges::find_if(side, isData) - side.begin();
    return zeros > 0 && side[zeros - 1] ? zeros + kBlended : zeros;
  };
  const std::ptrdiff_t first = margin(values);
  const std::ptrdiff_t count = std::ssize(values) - first - margin(std::views::reverse(values));
  if (count < kShortest) {
    return std::nullopt;
  }
  std::vector inside(values.begin() + first, values.begin() + first + count);
  std::ranges::nth_element(inside, inside.begin() + count / 2);
  const double lowest = lowestOf(inside);
  const double median = inside[count / 2].value_or(0);
  // Otherwise it is a flat object on a background of zero.
  const bool hasPeak =
      peak - median > kTimesNoise * (median - lowest) && peak > (2 - kLevelEnough) * median;
  return hasPeak && lowest > kLevelEnough * median ? std::optional(lowest) : std::nullopt;
}

/// Dips below zero are noise or ringing, unless the background itself lies there.
double floorOf(ProfileValues values) {
  const auto negative =
      std::ranges::count_if(values, [](auto value) { return value.value_or(0) < 0; });
  const auto known = std::ranges::count_if(values, &std::optional<double>::has_value);
  return 2 * negative > known ? lowestOf(values) : std::max(lowestOf(values), 0.0);
}

std::optional<HalfMaximum> halfMaximumAbove(double floor, const Profile& profile,
                                            std::ptrdiff_t peak) {
  const auto& values = profile.values;
  while (values[peak] > floor) {
    const double level = (*values[peak] + floor) / 2;
    const std::optional<double> from = crossingFrom(profile, peak, -1, level);
    const std::optional<double> to = crossingFrom(profile, peak, 1, level);
    if (!from || !to) {
      break;
    }
    // Noise on a flank is no peak of its own.
    const auto highest = std::max_element(values.begin() + std::lround(*from),
                                          values.begin() + std::lround(*to) + 1);
    if (*highest <= values[peak]) {
      return HalfMaximum{*from * profile.step, *to * profile.step, level, peak * profile.step};
    }
    peak = highest - values.begin();
  }
  return std::nullopt;
}

}  // namespace

bool isCalibratedAlong(const ProfileLine& line, const VoxelSize& size) {
  return size.x && std::ranges::all_of(kAxes, [&](int axis) {
           return size[axis] || line.from[axis] == line.to[axis];
         });
}

Vector3 strideAcross(const ProfileLine& line, Vector3 voxelSize) {
  const int across = acrossAxis(line.normal);
  const int down = downAxis(line.normal);
  const Index3 span = line.to - line.from;
  // At right angles in the sample, whose voxels need not be square.
  Vector3 stride;
  stride[across] = -span[down] * voxelSize[down] / voxelSize[across];
  stride[down] = span[across] * voxelSize[across] / voxelSize[down];
  const double length = std::hypot(stride.x, stride.y, stride.z);
  return length > 0 ? Vector3{stride.x / length, stride.y / length, stride.z / length} : stride;
}

Profile sampleProfile(const ProfileLine& line, Vector3 voxelSize, const VoxelValues& valueAt) {
  const Index3 span = line.to - line.from;
  const double steps = std::max(std::round(std::hypot(span.x, span.y, span.z)), 1.0);
  const Vector3 stride = strideAcross(line, voxelSize);
  Profile profile{
      .step = std::hypot(span.x * voxelSize.x, span.y * voxelSize.y, span.z * voxelSize.z) / steps};
  for (int step = 0; step <= (span == Index3() ? 0 : steps); ++step) {
    double sum = 0;
    int count = 0;
    for (int lane = 0; lane < line.width; ++lane) {
      Vector3 point;
      for (const int axis : kAxes) {
        point[axis] = line.from[axis] + span[axis] * step / steps +
                      (lane - (line.width - 1) / 2.0) * stride[axis];
      }
      if (const std::optional<double> value = interpolatedAt(point, valueAt)) {
        sum += *value;
        ++count;
      }
    }
    // A mean over fewer lines would not compare with the others.
    profile.values.push_back(count == line.width ? std::optional(sum / count) : std::nullopt);
  }
  return profile;
}

std::vector<std::optional<HalfMaximum>> halfMaximaOf(std::span<const Profile> profiles,
                                                     std::optional<double> near) {
  std::vector<std::optional<HalfMaximum>> found(profiles.size());
  for (std::size_t index = profiles.size(); index-- > 0;) {
    const Profile& profile = profiles[index];
    const auto& values = profile.values;
    if (values.size() < 3) {
      continue;
    }
    const std::ptrdiff_t peak =
        near ? climbFrom(profile, std::lround(std::clamp(*near / profile.step, 0.0,
                                                         std::ssize(values) - 1.0)))
             : std::ranges::max_element(values) - values.begin();
    if (!values[peak]) {
      continue;
    }
    if (const std::optional<double> floor = floorInsideFill(values, *values[peak])) {
      found[index] = halfMaximumAbove(*floor, profile, peak);
    }
    if (!found[index]) {
      found[index] = halfMaximumAbove(floorOf(values), profile, peak);
    }
    near = found[index] ? found[index]->peak : peak * profile.step;
  }
  return found;
}

std::string suffixForFrame(const StackInfo& stack, Frame frame) {
  return (stack.channels > 1 ? fmt::format("_channel_{}", frame.channel + 1) : "") +
         (stack.timePoints > 1 ? fmt::format("_time_{}", frame.time + 1) : "");
}

std::string profilesToCsv(std::span<const Profile> profiles, std::string_view unit) {
  std::string csv = fmt::format("distance_{}", unit);
  for (const Profile& profile : profiles) {
    csv += ',' + profile.name;
  }
  for (std::size_t step = 0; step < profiles.front().values.size(); ++step) {
    csv += fmt::format("\n{:.7g}", step * profiles.front().step);
    for (const Profile& profile : profiles) {
      const std::optional<double> value = profile.values[step];
      csv += value ? fmt::format(",{:.7g}", *value) : ",";
    }
  }
  return csv + '\n';
}

}  // namespace limpid
