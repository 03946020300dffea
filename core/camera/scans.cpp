#include "core/camera/scans.h"

#include "core/camera/flicker.h"
#include "core/image/blocks.h"

namespace limpid {

std::vector<Box> planeRegions(Index3 extent) {
  constexpr std::int64_t kAlong = PlaneLight::kAlong;
  const auto corner = [&](Index3 at) {
    return Index3{extent.x * at.x / kAlong, divideUp(extent.y * at.y, kAlong), at.z};
  };
  std::vector<Box> regions;
  forEachIndex({kAlong, kAlong, extent.z}, [&](Index3 at) {
    regions.push_back({corner(at), corner(at + Index3{1, 1, 1}) - corner(at)});
  });
  return regions;
}

}  // namespace limpid
