#include "core/recipe/psf/widths.h"

#include <fmt/format.h>

#include "core/base/controls.h"
#include "core/base/errors.h"
#include "core/psf/figures.h"
#include "core/psf/model.h"
#include "core/recipe/psf/optics.h"
#include "core/recipe/voxel_checks.h"

namespace limpid {
namespace {

/// In voxels. Empty on an axis where the optics do not tell.
struct ExpectedWidths {
  Widths ideal;
  Widths aberrated;
};

Widths widthsOfModel(const Optics& optics, const VoxelSize& size) {
  constexpr Index3 kRoomForCore{33, 33, 65};
  const PsfGrid grid{{*size.x, *size.y, size.z.value_or(1)}, {}, kRoomForCore};
  return measureFigures(generatePsf(optics, grid)).voxels;
}

ExpectedWidths expectedWidths(const Recipe& recipe, const StackInfo& stack, std::int64_t channel) {
  using namespace parameters;
  const VoxelSize size = voxelSizeFor(recipe, stack.voxelSize);
  const FoundOptics found = findOptics(recipe, stack).at(channel);
  const auto lacks = [&](const Quantity& quantity) {
    const auto entry = found.origins.find(&quantity);
    return entry != found.origins.end() && entry->second == Origin::Missing;
  };
  if (!size.x || !size.y || hasPlaceholderPixels(stack, recipe) ||
      found.modality == Origin::Missing || lacks(kAperture) || lacks(kEmission) ||
      lacks(kExcitation)) {
    return {};
  }
  Optics optics = found.optics;
  if (lacks(kImmersionIndex)) {
    // The lateral width hardly depends on it.
    optics.immersionIndex = optics.sampleIndex = kImmersionMedia.back().index;
  }
  if (optics.modality == Modality::LightSheet) {
    optics.modality = Modality::Widefield;
  }
  ExpectedWidths widths{widthsOfModel(withoutAberration(optics), size),
                        widthsOfModel(optics, size)};
  // A sheet, or a scan that shears, makes the PSF shorter by any amount.
  if (found.modality == Origin::Assumed || found.optics.modality == Modality::LightSheet ||
      recipe.psfGeometry == PsfGeometry::Sheared) {
    widths.ideal.z.reset();
  }
  if (!size.z || lacks(kImmersionIndex)) {
    widths.ideal.z = widths.aberrated.z = std::nullopt;
  }
  return widths;
}

/// Empty if the widths suit the channel's optics.
std::string contradiction(const Widths& widths, const Recipe& recipe, const StackInfo& stack,
                          std::int64_t channel) {
  // A real bead is up to half as wide again as the model, and a pinhole that the file does not
  // mention takes off a quarter. Voxels of twice or half the size must lie outside.
  constexpr double kNarrowest = 0.65;
  constexpr Vector3 kWidest{1.8, 1.8, 2.2};
  ExpectedWidths expected;
  try {
    expected = expectedWidths(recipe, stack, channel);
  } catch (const Error&) {
    return {};  // Optics that no model can be made of say nothing of this file.
  }
  for (const int axis : kAxes) {
    if (widths[axis] && expected.aberrated[axis] &&
        (*widths[axis] > kWidest[axis] * *expected.aberrated[axis] ||
         *widths[axis] < kNarrowest * expected.ideal[axis].value_or(0))) {
      return fmt::format("an FWHM of {:.1f} voxels in {}, and the stack's optics give {:.1f}",
                         *widths[axis], "XYZ"[axis], *expected.aberrated[axis]);
    }
  }
  return {};
}

}  // namespace

void requireWidthsToFitOptics(const Volume& kernel, const VoxelSize& stated, const Recipe& recipe,
                              const StackInfo& stack, std::optional<std::int64_t> channel) {
  Widths widths = measureFigures(kernel).voxels;
  for (const int axis : kAxes) {
    widths[axis] = stated[axis] ? std::nullopt : widths[axis];
  }
  if (widths == Widths{}) {
    return;
  }
  std::string found;
  const std::vector<bool> needed = channelsNeedingPsf(recipe, stack);
  for (std::int64_t each = channel.value_or(0); each <= channel.value_or(stack.channels - 1);
       ++each) {
    found = needed[each] ? contradiction(widths, recipe, stack, each) : found;
    if (needed[each] && found.empty()) {
      return;
    }
  }
  throw Error(fmt::format(
      "The PSF has {}, so it is not sampled like the stack. State the voxel size that its file "
      "lacks: {}",
      found, howToStateVoxelSize()));
}

}  // namespace limpid
