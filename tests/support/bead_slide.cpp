#include "tests/support/bead_slide.h"

#include <cmath>
#include <numbers>
#include <random>

#include "core/io/stack_file.h"
#include "tests/support/volumes.h"

namespace limpid::test {
namespace {

void addBead(Volume& light, Vector3 at, double sigma, double photons) {
  const Index3 near{std::llround(at.x), std::llround(at.y), std::llround(at.z)};
  const Box box = intersection({near - Index3{7, 7, 7}, {15, 15, 15}}, wholeBox(light.extent()));
  forEachIndex(box.extent, [&](Index3 step) {
    const Vector3 away = toVector(box.origin + step) - at;
    light[box.origin + step] +=
        photons * std::exp(-std::pow(std::hypot(away.x, away.y, away.z) / sigma, 2) / 2);
  });
}

}  // namespace

Vector3 placeInChannel(Vector3 truth, const ChannelOffset& offset, Index3 extent) {
  const double angle = offset.rotation * std::numbers::pi / 180;
  const Vector3 middle{(extent.x - 1) / 2.0, (extent.y - 1) / 2.0, 0};
  const auto [x, y, z] = truth - middle;
  return middle + Vector3{offset.magnification * (x * std::cos(angle) - y * std::sin(angle)) +
                              offset.shift.x / kSlideVoxel.x,
                          offset.magnification * (x * std::sin(angle) + y * std::cos(angle)) +
                              offset.shift.y / kSlideVoxel.y,
                          z + offset.shift.z / kSlideVoxel.z};
}

std::shared_ptr<MemoryStack> imageOf(const Slide& slide) {
  const Index3 extent = slide.extent;
  StackInfo info{.extent = extent,
                 .channels = std::ssize(slide.offsets),
                 .voxelSize = {kSlideVoxel.x, kSlideVoxel.y, kSlideVoxel.z}};
  for (const ChannelOffset& offset : slide.offsets) {
    info.channelInfo.push_back({.emission = offset.emission});
    if (offset.emission) {
      info.channelInfo.back().modality = Modality::Widefield;
      info.objective = {.numericalAperture = 1.4, .immersionIndex = 1.518};
    }
  }
  auto stack = std::make_shared<MemoryStack>(info);
  for (std::int64_t channel = 0; channel < info.channels; ++channel) {
    Volume light = makeVolume(extent, [](Index3) { return 5; });
    std::mt19937 random(slide.seed);
    std::uniform_real_distribution<> share;
    for (int bead = 0; bead < slide.beads + slide.strays; ++bead) {
      if (bead == slide.beads) {
        random.seed(slide.seed + 1000 * (channel + 1));
      }
      const Vector3 truth{share(random) * extent.x, share(random) * extent.y,
                          (extent.z - 2) / 2.0 + share(random)};
      const Vector3 deeper{0, 0, channel > 0 ? slide.tilt * (2 * truth.x / extent.x - 1) : 0};
      addBead(light, placeInChannel(truth, slide.offsets[channel], extent) + deeper,
              1.1 + 0.15 * channel, slide.photons);
    }
    random.seed(slide.seed + channel + 1);
    stack->write({.channel = channel}, {}, makeVolume(extent, [&](Index3 at) {
                   return 95.0 + std::poisson_distribution<>(light[at])(random);
                 }));
  }
  return stack;
}

std::filesystem::path writeStack(const std::filesystem::path& path, const Source& stack) {
  copyStack(stack, *createStack(path, stack.info(), IfExists::Replace));
  return path;
}

}  // namespace limpid::test
