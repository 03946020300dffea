#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/text.h"
#include "core/recipe/chromatic_step.h"
#include "core/recipe/microscope/microscope.h"
#include "core/recipe/microscope/stated_optics.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/resolve.h"
#include "core/steps/kinds/deskew.h"

namespace limpid {
namespace {

std::optional<Note> noteOnVoxelSize(const Microscope& microscope, const Recipe& recipe,
                                    const StackInfo& stack) {
  const VoxelSize given = voxelSizeOf(microscope, stack);
  const VoxelSize stated = opticsStatedBy(stack).voxelSize;
  if (std::ranges::none_of(kAxes, [&](int axis) {
        return !stated[axis] && recipe.voxelSize[axis] && recipe.voxelSize[axis] == given[axis];
      })) {
    return std::nullopt;
  }
  return Note{Note::Topic::VoxelSize,
              fmt::format("The voxel size is the microscope's, {}. The file does not state it, so "
                          "check the Z step and the zoom.",
                          formatVoxelSize(voxelSizeFor(recipe, stack.voxelSize))),
              true};
}

/// Files do not say where on the camera a crop was.
std::optional<Note> noteOnField(const Microscope& microscope, const Recipe& recipe,
                                const StackInfo& stack) {
  constexpr double kHarmlessPixels = 0.1;
  const step::Chromatic* correction = chromaticIn(recipe);
  const std::optional<double> pixel = voxelSizeFor(recipe, stack.voxelSize).x;
  if (correction == nullptr || !pixel || microscope.beadFieldWidth == 0) {
    return std::nullopt;
  }
  const double offCentre = std::hypot(microscope.beadFieldWidth / *pixel - stack.extent.x,
                                      microscope.beadFieldHeight / *pixel - stack.extent.y) /
                           2;
  double worst = 0;
  for (const ChannelOffset& offset : correction->offsets) {
    worst = std::max(worst, offCentre * std::hypot(offset.magnification - 1,
                                                   offset.rotation * std::numbers::pi / 180));
  }
  if (worst <= kHarmlessPixels) {
    return std::nullopt;
  }
  return Note{
      Note::Topic::Steps,
      fmt::format(
          "The chromatic correction holds only if this field has the same centre as the beads'. "
          "It is of another size, and a corner would stay {:.1f} pixels off.",
          worst),
      true};
}

}  // namespace

std::vector<Note> notesOnMicroscope(const Microscope& microscope, const Recipe& recipe,
                                    const StackInfo& stack) {
  std::vector<Note> notes;
  for (const auto& note :
       {noteOnVoxelSize(microscope, recipe, stack), noteOnField(microscope, recipe, stack)}) {
    if (note) {
      notes.push_back(*note);
    }
  }
  return notes;
}

std::string describeMicroscope(const Microscope& microscope) {
  const Recipe& own = microscope.settings;
  const std::optional<Modality> kind =
      own.psfModel.modality ? own.psfModel.modality : microscope.stated.psfModel.modality;
  const std::optional<double> aperture = valueOfMicroscope(microscope, parameters::kAperture, 0);
  std::vector<std::string> parts{
      std::string(kind ? parameters::kModel.nameOf(*kind) : ""),
      microscope.magnification ? fmt::format("{:g}x", *microscope.magnification) : "",
      aperture ? fmt::format("NA {:g}", *aperture) : "",
      counted(std::ssize(microscope.channels), "channel"),
      own.psfs.empty()         ? ""
      : own.psfModel.fromBeads ? "beads"
                               : "measured PSF",
      chromaticIn(own) != nullptr ? "chromatic correction" : ""};
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace limpid
