#include "core/recipe/psf/geometry.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/base/controls.h"
#include "core/device/cpu/cpu_backend.h"
#include "core/io/stack_file.h"
#include "core/ops/geometry/resample.h"
#include "core/psf/light.h"
#include "core/psf/trim.h"
#include "core/recipe/first_step.h"
#include "core/recipe/psf/light_share.h"
#include "core/recipe/psf/sources.h"
#include "core/recipe/resolve.h"
#include "core/steps/kinds/deskew.h"

namespace limpid {
namespace {

/// A recipe's deskewing, and the stack that goes into it.
struct Scan {
  step::Deskew deskew;
  StackInfo skewed;
  bool solvedSkewed = false;

  Skew skew() const { return {deskew.angle, deskew.axis}; }

  /// Whether a PSF suits the solver's stack as it is.
  bool takes(bool sheared) const {
    return sheared ? solvedSkewed : !solvedSkewed && !deskew.rotate;
  }
};

std::optional<Scan> findScan(const Recipe& recipe, StackInfo stack) {
  for (const Steps* steps : {&recipe.before, &recipe.after}) {
    for (const Step& step : *steps) {
      if (const auto* deskew = step.as<step::Deskew>()) {
        Scan scan{*deskew, stack, steps == &recipe.after};
        scan.deskew.axis = deskew->skewFor(stack).axis;
        return scan;
      }
      stack = infoAfter(step, stack);
    }
  }
  return std::nullopt;
}

/// Of a stack that no step deskews, if its file says that it is sheared.
std::optional<Scan> statedScan(const StackInfo& solved) {
  const VoxelSize& size = solved.voxelSize;
  if (!solved.scan.sheetAngle || solved.extent.z == 1 || !size.x || !size.y || !size.z) {
    return std::nullopt;
  }
  return Scan{{.angle = *solved.scan.sheetAngle, .axis = solved.scan.shearAxis}, solved, true};
}

bool statesShear(const std::filesystem::path& path) {
  return openVolume(path)->info().scan.sheetAngle.has_value();
}

bool areAllStraight(const PreparedPsfs& psfs) {
  return std::ranges::none_of(psfs,
                              [](const auto& psf) { return psf && skewShownBy(psf->kernel); });
}

/// Micrometres along `axis` for each along z, through the bright core. Empty if it has no depth.
std::optional<double> tiltOf(const Volume& kernel, int axis, const VoxelSize& size) {
  const float least = std::ranges::max(kernel.voxels()) / 10;
  double light = 0;
  double across = 0;
  double depth = 0;
  double both = 0;
  double depthSquared = 0;
  forEachIndex(kernel.extent(), [&](Index3 at) {
    const double weight = std::max(kernel[at] - least, 0.0F);
    light += weight;
    across += weight * at[axis];
    depth += weight * at.z;
    both += weight * at[axis] * at.z;
    depthSquared += weight * at.z * at.z;
  });
  const double spread = depthSquared - depth * depth / light;
  if (spread < 0.1 * light) {
    return std::nullopt;
  }
  return (both - across * depth / light) / spread * *size[axis] / *size.z;
}

void checkTilt(const Volume& kernel, const VoxelSize& size, bool sheared, const Scan& scan,
               std::vector<Note>& notes) {
  const double shear =
      -std::copysign(std::cos(scan.deskew.angle * std::numbers::pi / 180), scan.deskew.angle);
  const std::optional<double> tilt = tiltOf(kernel, scan.deskew.axis, size);
  if (tilt && std::abs(*tilt - (sheared ? shear : 0)) > std::max(std::abs(shear) / 2, 0.2)) {
    notes.push_back({Note::Topic::Psf,
                     sheared ? "The PSF is set to be sheared, but it does not lean as this scan "
                               "would make it. Check its geometry, and the angle's sign and axis."
                             : "The PSF is set to be straight, but it leans. If it was scanned as "
                               "the stack was, set its geometry to sheared.",
                     true});
  }
}

/// Resamples so that the voxel at n / 2 stays there.
Volume resampleAboutCentre(const Volume& kernel, Resampling plan) {
  const Vector3 centre = inverse(plan.toInput)(toVector(middleOf(kernel.extent())));
  Index3 half;
  for (const int axis : kAxes) {
    half[axis] = std::llround(std::max(centre[axis], plan.output[axis] - 1 - centre[axis]));
    plan.output[axis] = 2 * half[axis] + 1;
  }
  plan.toInput = plan.toInput * translation(centre - toVector(half));
  plan.edges = Edges::Zero;
  Volume moved = resample(*makeCpuBackend(), kernel, plan);
  std::ranges::replace_if(moved.voxels(), [](float value) { return value < 0; }, 0.0F);
  return moved;
}

/// `psf` was prepared for the stack `grid`.
PreparedPsf convert(const PreparedPsf& psf, bool sheared, const Scan& scan, const StackInfo& grid,
                    const StackInfo& solved) {
  PreparedPsf result{{toFloat(psf.kernel), psf.lightShare}, psf.notes};
  checkTilt(psf.kernel, grid.voxelSize, sheared, scan, result.notes);
  const char* const taken = sheared ? "sheared as the stack is" : "straight";
  if (scan.takes(sheared)) {
    result.notes.push_back({Note::Topic::Psf, fmt::format("The PSF is taken to be {}.", taken)});
    return result;
  }
  Volume& kernel = result.kernel;
  if (!sheared) {
    Resampling plan =
        planSkew(kernel.extent(), grid.voxelSize, scan.skew(), *scan.skewed.voxelSize.z);
    plan.interpolation = Interpolation::Cubic;
    kernel = resampleAboutCentre(kernel, plan);
  }
  if (!scan.solvedSkewed) {
    // By the stack's own interpolation, whose blur is part of what the solver sees.
    const StackInfo recorded{.extent = kernel.extent(), .voxelSize = scan.skewed.voxelSize};
    kernel = resampleAboutCentre(kernel, scan.deskew.planFor(recorded));
  }
  result.notes.push_back(
      {Note::Topic::Psf,
       fmt::format("The PSF is taken to be {}, and was {} to match the stack.", taken,
                   scan.solvedSkewed    ? "sheared"
                   : scan.deskew.rotate ? "rotated"
                                        : "deskewed")});
  trim(result, solved.extent);
  noteLightShare(result);
  kernel.setVoxelSize(solved.voxelSize);
  return result;
}

/// For a stack that was deskewed before Limpid saw it. `psf` is as the scan recorded it.
PreparedPsf straightened(const PreparedPsf& psf, const FittedPsf& fitted, const StackInfo& solved) {
  PreparedPsf result{{toFloat(psf.kernel), psf.lightShare}, psf.notes};
  if (!skewShownBy(psf.kernel)) {
    return result;
  }
  Resampling plan = planDeskew(psf.kernel.extent(), psf.kernel.voxelSize(),
                               {*fitted.deskewAngle, fitted.deskewAxis}, fitted.isRotated);
  const double stride = solved.voxelSize.z.value_or(*plan.voxelSize.z) / *plan.voxelSize.z;
  plan.toInput = plan.toInput * scaling({1, 1, stride});
  plan.output.z = std::llround(plan.output.z / stride) + 1;
  plan.voxelSize.z = stride * *plan.voxelSize.z;
  result.kernel = resampleAboutCentre(psf.kernel, plan);
  result.notes.push_back(
      {Note::Topic::Psf,
       fmt::format("The PSF is sheared, and the fit found that the stack is not. So the PSF was "
                   "deskewed by {:g} degrees along {}{}.",
                   *fitted.deskewAngle, "XY"[fitted.deskewAxis],
                   fitted.isRotated ? ", and rotated to the coverslip" : "")});
  trim(result, solved.extent);
  noteLightShare(result);
  result.kernel.setVoxelSize(plan.voxelSize);
  return result;
}

/// Channels that shared a PSF still do.
PreparedPsfs eachChanged(PreparedPsfs psfs, const auto& change) {
  std::map<std::shared_ptr<const PreparedPsf>, std::shared_ptr<const PreparedPsf>> changed;
  for (auto& psf : psfs) {
    auto& known = changed[psf];
    if (psf && !known) {
      known = std::make_shared<PreparedPsf>(change(*psf));
    }
    psf = known;
  }
  return psfs;
}

/// The recipe's voxel size is that of the file. What the steps made of it is just as certain.
PreparedPsfs loadFor(const StackInfo& grid, Recipe recipe, const std::stop_token& stop) {
  const bool pixelsGiven = recipe.voxelSize.x && recipe.voxelSize.y;
  recipe.voxelSize = pixelsGiven ? grid.voxelSize : VoxelSize{};
  return loadPsfs(recipe, grid, stop);
}

}  // namespace

PreparedPsfs loadSolverPsfs(const Recipe& recipe, const StackInfo& file,
                            const std::stop_token& stop) {
  const StackInfo solved = solverInfo(file, recipe);
  if (!uses(MethodKind::Deconvolve, recipe, solved)) {
    return {};
  }
  std::optional<Scan> scan = findScan(recipe, withVoxelSize(file, recipe.voxelSize));
  if (!scan && statedScan(solved) &&
      (recipe.psfs.empty() || (!recipe.psfAsIs && areAllStraight(loadFor(solved, recipe, stop))))) {
    scan = statedScan(solved);
  }
  if (!scan) {
    PreparedPsfs psfs = loadFor(solved, recipe, stop);
    if (recipe.psfs.empty() || recipe.psfAsIs || recipe.fitPsf == false ||
        !recipe.fitted.deskewAngle) {
      return psfs;
    }
    return eachChanged(psfs,
                       [&](const auto& psf) { return straightened(psf, recipe.fitted, solved); });
  }
  // A computed PSF is straight, whatever is said of files.
  const bool sheared = !recipe.psfs.empty() && (recipe.psfGeometry == PsfGeometry::Sheared ||
                                                statesShear(recipe.psfs.front()));
  StackInfo grid = solved;
  if (!scan->takes(sheared)) {
    const step::Deskew unrotated{.angle = scan->deskew.angle, .axis = scan->deskew.axis};
    const StackInfo recorded = sheared ? scan->skewed : infoAfter(unrotated, scan->skewed);
    grid.extent = recorded.extent;
    grid.voxelSize = recorded.voxelSize;
  }

  // The planes of an oblique scan all span the same depths.
  Recipe oblique = recipe;
  oblique.psfModel.followsDepth = !recipe.psfs.empty() && recipe.psfModel.followsDepth;
  return eachChanged(loadFor(grid, oblique, stop),
                     [&](const auto& psf) { return convert(psf, sheared, *scan, grid, solved); });
}

std::optional<Note> noteOnShear(const Recipe& recipe, const StackInfo& file) {
  const ScanPath& stated = file.scan;
  if (!stated.sheetAngle || file.extent.z == 1) {
    return std::nullopt;
  }
  const std::string skew =
      fmt::format("by {:g} degrees along {}", *stated.sheetAngle, "XY"[stated.shearAxis]);
  const step::Deskew* deskew = firstStep<step::Deskew>(recipe);
  if (deskew == nullptr) {
    return Note{Note::Topic::Steps,
                fmt::format("The file says that its planes are sheared, and so are the result's. "
                            "To straighten it, deskew {} ({}).",
                            skew, controlFor("deskew")),
                true, step::Deskew::kName};
  }
  constexpr double kMostCalibration = 3;
  if (deskew->skewFor(file).axis == stated.shearAxis &&
      std::abs(deskew->angle - *stated.sheetAngle) < kMostCalibration) {
    return std::nullopt;
  }
  return Note{Note::Topic::Steps,
              fmt::format("The deskew step differs from the file, which is sheared {}.", skew),
              true, step::Deskew::kName};
}

bool hasDeskewStep(const Recipe& recipe) {
  return firstStep<step::Deskew>(recipe) != nullptr;
}

std::optional<Skew> skewShownBy(const Volume& kernel) {
  constexpr double kLeastTilt = 0.3;
  constexpr double kMostTilt = 0.99;
  const VoxelSize& size = kernel.voxelSize();
  for (const int axis : {0, 1}) {
    const double tilt = size[axis] && size.z ? tiltOf(kernel, axis, size).value_or(0) : 0;
    if (std::abs(tilt) > kLeastTilt && std::abs(tilt) < kMostTilt) {
      const double angle = std::acos(std::abs(tilt)) * 180 / std::numbers::pi;
      return Skew{-std::copysign(std::round(10 * angle) / 10, tilt), axis};
    }
  }
  return std::nullopt;
}

}  // namespace limpid
