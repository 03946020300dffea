#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/image/stack.h"
#include "core/recipe/recipe.h"

namespace limpid {

struct ChromaticMeasurement;

/// What stays the same from one sample to the next: the optics, voxel size, camera, PSFs, deskewing
/// and chromatic correction. Its lists have one value for all of its channels, or one for each.
struct Microscope {
  std::string name;
  Recipe settings;                       ///< What the user has set.
  Recipe stated;                         ///< The optics and voxel size that its files state.
  std::vector<std::string> channels{1};  ///< The names of the fluorescent ones, which may be empty.
  std::optional<double> magnification;
  bool psfHasChannels = false;  ///< One PSF file holds a volume for each, so their order is fixed.

  bool psfLacksVoxelSize = false;  ///< So it suits only the microscope's own.
  double beadFieldWidth = 0;       ///< Of the chromatic correction, in micrometres. 0 if unknown.
  double beadFieldHeight = 0;

  bool operator==(const Microscope&) const = default;
};

/// `stack` is one that `recipe` is for. If it has no voxels, the recipe's lists tell the channels.
Microscope microscopeOf(std::string name, const Recipe& recipe, StackInfo stack);

/// A stack with no voxels that states what the microscope's files do, with its channels in order.
StackInfo stackLike(const Microscope& microscope);

/// `recipe` with the microscope in place of its own. What the file states goes first, unless the
/// microscope was saved to correct that very value. Channels are told by emission, name or order.
/// Throws Error if the stack is from another objective, or has a channel that needs what it lacks.
Recipe withMicroscope(Recipe recipe, const Microscope& microscope, const StackInfo& stack);

/// The sides that it gives a stack. The others are the file's.
VoxelSize voxelSizeOf(const Microscope& microscope, const StackInfo& stack);

/// In place of its last. Throws Error if the beads are from another objective, or lack one of its
/// channels.
Microscope withCorrection(Microscope microscope, const ChromaticMeasurement& measurement);

/// If `edited` still has the chromatic correction of `earlier`.
void keepBeadField(const Microscope& earlier, Microscope& edited);

/// The one whose files are most like `stack`. Null if none is surely like it.
const Microscope* matchingMicroscope(const std::vector<Microscope>& all, const StackInfo& stack);

/// Whether two recipes agree in all that a microscope holds.
bool haveSameMicroscope(const Recipe& one, const Recipe& other);

/// Whether nothing that two stacks state tells their microscopes or channels apart.
bool areRecordedAlike(const StackInfo& one, const StackInfo& other);

/// Of a voxel size that `recipe` has from the microscope, because the file states none, and of a
/// field that is not the beads'.
std::vector<Note> notesOnMicroscope(const Microscope& microscope, const Recipe& recipe,
                                    const StackInfo& stack);

/// For a batch, where only its file's name can say which channel a lone, nameless one is.
StackInfo withAllChannels(StackInfo stack, const Microscope& microscope);

/// "widefield, NA 1.4, 3 channels, measured PSF, chromatic correction".
std::string describeMicroscope(const Microscope& microscope);

}  // namespace limpid
