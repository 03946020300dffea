#include "core/psf/prepare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/psf/background.h"
#include "core/psf/bead.h"
#include "core/psf/bead_crop.h"
#include "core/psf/bead_vetting.h"
#include "core/psf/centre.h"
#include "core/psf/doubts.h"
#include "core/psf/light.h"
#include "core/psf/noise.h"
#include "core/psf/resample.h"
#include "core/psf/trim.h"

namespace limpid {
namespace {

Volume checkedCopy(const Volume& psf) {
  Volume copy = toFloat(psf);
  const auto broken =
      std::ranges::count_if(copy.voxels(), [](float value) { return !std::isfinite(value); });
  if (broken > 0) {
    throw Error(fmt::format(
        "The PSF has no finite value in {} of its voxels. Compute or export it again.", broken));
  }
  if (std::ranges::none_of(copy.voxels(), [](float value) { return value > 0; })) {
    throw Error("The PSF is empty: no voxel is above zero. Choose an image of a single bead.");
  }
  return copy;
}

/// Returns how many there were.
std::int64_t zeroNegatives(Volume& psf) {
  std::int64_t count = 0;
  for (float& value : psf.voxels()) {
    count += value < 0 ? 1 : 0;
    value = std::max(value, 0.0F);
  }
  return count;
}

void zeroNegativesWithWarning(Volume& psf, std::vector<Note>& notes) {
  if (const std::int64_t count = zeroNegatives(psf); count > 0) {
    notes.push_back(
        {Note::Topic::Psf,
         fmt::format("The PSF is negative in {} of its voxels; they were set to zero.", count),
         true});
  }
}

/// Runs `check` as far as `vetting` asks. One reason for refusing is enough.
template <class Check>
void vet(Vetting& vetting, std::vector<Note>& notes, const Check& check) {
  try {
    if (vetting != Vetting::Warn) {
      check();
    }
  } catch (const Error& refusal) {
    if (vetting == Vetting::Refuse) {
      throw;
    }
    notes.push_back({Note::Topic::Psf,
                     fmt::format("Deconvolution would refuse this PSF. {}", refusal.what()), true});
    vetting = Vetting::Warn;
  }
}

void keepOnlyTheBead(Volume& psf, Index3 stackExtent, Vector3 steps, Vetting vetting,
                     std::vector<Note>& notes) {
  const std::optional<BeadBackground> background = findBackground(psf);
  if (!background) {
    vet(vetting, notes, [&] {
      if (liesOnOffset(psf)) {
        refuseTightCrop();
      }
    });
    zeroNegativesWithWarning(psf, notes);
    return;
  }
  const Subtraction subtraction = subtractBackground(psf, *background, notes);
  removeNoise(psf, background->noise, subtraction.unevenness, notes);
  vet(vetting, notes, [&] { requireBeadAtPeak(psf, background->noise, steps); });
  isolateBead(psf, background->noise, notes);
  vet(vetting, notes, [&] {
    requireWholeBead(psf, stackExtent);
    requireLoneBead(psf);
    if (subtraction.tookHaze) {
      refuseTightCrop();
    }
    requireEvenBead(psf, notes);
    requireRoomForCone(psf, stackExtent);
    checkRoomForCone(psf, stackExtent, notes);
  });
  background->field.clearFill(psf, notes);
}

}  // namespace

PreparedPsf normalisePsf(const Volume& psf) {
  PreparedPsf result{{checkedCopy(psf)}};
  zeroNegativesWithWarning(result.kernel, result.notes);
  checkPedestal(result.kernel, result.notes);
  checkCoreSize(result.kernel, {1, 1, 1}, result.notes);
  checkCentre(result.kernel, result.notes);
  scaleToUnitSum(result.kernel);
  return result;
}

PreparedPsf preparePsf(const Volume& psf, Index3 stackExtent, const VoxelSize& stackVoxelSize,
                       Vetting vetting) {
  std::vector<Note> notes;
  const Vector3 steps = samplingSteps(psf, stackExtent, stackVoxelSize, notes);
  if (psf.extent().z == 1 && stackExtent.z > 1 && voxelCount(psf.extent()) > 1) {
    notes.push_back(
        {Note::Topic::Psf,
         "The PSF is a single plane, so blur along Z is not removed. Use a 3D PSF for that.",
         true});
  }
  Volume kernel = checkedCopy(psf);
  keepOnlyTheBead(kernel, stackExtent, steps, vetting, notes);
  checkPedestal(kernel, notes);
  checkCoreSize(kernel, steps, notes);
  const Vector3 centre = findCentre(kernel, notes);
  kernel = resample(std::move(kernel), centre, steps);
  zeroNegatives(kernel);
  PreparedPsf prepared{{std::move(kernel)}, std::move(notes)};
  trim(prepared, stackExtent);

  VoxelSize voxelSize = psf.voxelSize();
  for (const int axis : kAxes) {
    voxelSize[axis] = stackVoxelSize[axis] ? stackVoxelSize[axis] : voxelSize[axis];
  }
  prepared.kernel.setVoxelSize(voxelSize);
  return prepared;
}

}  // namespace limpid
