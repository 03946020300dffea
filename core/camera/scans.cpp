#include "core/camera/scans.h"

#include "core/base/mapped.h"
#include "core/camera/flicker.h"
#include "core/image/blocks.h"

namespace limpid {

Cells planeRegions(Index3 extent) {
  constexpr std::int64_t kAlong = PlaneLight::kAlong;
  const auto between = [](std::int64_t count, const auto& startOf) {
    return tabulated(
        count, [&](std::int64_t i) { return Stretch{startOf(i), startOf(i + 1) - startOf(i)}; });
  };
  return {between(kAlong, [&](std::int64_t i) { return extent.x * i / kAlong; }),
          between(kAlong, [&](std::int64_t i) { return divideUp(extent.y * i, kAlong); }),
          between(extent.z, std::identity())};
}

}  // namespace limpid
