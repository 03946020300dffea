#include "core/recipe/advice/camera_advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "core/base/text.h"
#include "core/camera/flicker.h"
#include "core/recipe/options/parameters.h"

namespace limpid {
namespace {

double shareOfFrame(std::int64_t voxels, const Defects& defects) {
  return static_cast<double>(voxels) / static_cast<double>(voxelCount(defects.extent));
}

std::string countOfVoxels(std::int64_t voxels, const Defects& defects) {
  return fmt::format("{} ({:.2g} %)", counted(voxels, "voxel"),
                     100 * shareOfFrame(voxels, defects));
}

Note describeSaturation(const Defects& defects, bool inferred) {
  constexpr double kMuch = 1e-3;
  const bool much = shareOfFrame(defects.saturation->voxels, defects) > kMuch;
  return {Note::Topic::Background,
          fmt::format("Saturated at {:.6g}: {}. {}", defects.saturation->ceiling,
                      countOfVoxels(defects.saturation->voxels, defects),
                      !inferred ? "Intensities near them come out too low."
                      : much ? "They are inferred, but so many leave intensities there uncertain. "
                               "To measure them, record with less light."
                             : "They are inferred from their surroundings."),
          much || !inferred};
}

}  // namespace

std::string describeDetector(const Detector& detector) {
  constexpr std::array kBases{"as given", "from an empty area", "from the noise",
                              "from the darkest voxels"};
  const NoiseLaw& law = detector.law;
  return fmt::format("Background: {:.6g} counts, {}. Noise floor: {:.3g} counts.{}",
                     detector.background, kBases.at(static_cast<std::size_t>(detector.basis)),
                     detector.noiseFloor,
                     law.usable() ? fmt::format(" Gain: {:.3g} counts a photon, {}.", law.gain,
                                                law.gainIsGiven ? "as given" : "fitted")
                                  : "");
}

std::vector<Note> describeDefects(const Levels& levels, const ChannelSettings& settings,
                                  bool withChannel) {
  const Defects& defects = levels.defects;
  const bool deconvolves = settings.deconvolves();
  const char* fate = deconvolves ? "inferred from their surroundings" : "left out";
  std::vector<Note> notes;
  const auto add = [&](std::string text) {
    notes.push_back({Note::Topic::Background, std::move(text)});
  };
  if (defects.fill) {
    add(fmt::format("Fill of {:.6g}: {}. It is left out, and is zero in the result.",
                    defects.fill->value, countOfVoxels(defects.fill->voxels, defects)));
  }
  if (defects.saturation && deconvolves) {
    notes.push_back(describeSaturation(defects, settings.camera.switches.skipSaturated));
  }
  if (!defects.hotPixels.empty() && withChannel) {
    add(fmt::format("Hot pixels: {}. They are {}.", defects.hotPixels.size(),
                    deconvolves ? fate : "replaced from their neighbours"));
  }
  if (defects.nonFiniteVoxels > 0) {
    add(fmt::format("Not finite: {}. They are {}.", countOfVoxels(defects.nonFiniteVoxels, defects),
                    fate));
  }
  if (!levels.lamp.empty()) {
    add(fmt::format("Flicker of {:.2g} % between planes is divided out.",
                    100 * flickerOf(levels.lamp)));
  }
  return notes;
}

std::vector<Note> describeLevels(const Levels& levels, const ChannelSettings& settings,
                                 bool withChannel) {
  std::vector<Note> notes;
  // Denoising keeps the background.
  if (settings.deconvolves()) {
    notes.push_back({Note::Topic::Background, describeDetector(levels)});
    if (!levels.hasSignal) {
      notes.push_back({Note::Topic::Background,
                       "No voxel is brighter than the background, so the result is empty. Set a "
                       "lower background if that is wrong.",
                       true, parameters::kBackground.name});
    } else if (levels.basis == BackgroundBasis::Darkest && withChannel) {
      notes.push_back({Note::Topic::Background,
                       "The camera's offset is uncertain. This stack does not show how much of its "
                       "darkest level is the offset and how much is light. All of it is taken as "
                       "background. To measure intensities, give the offset as the background.",
                       true, parameters::kBackground.name});
    }
  }
  std::ranges::copy(describeDefects(levels, settings, withChannel), std::back_inserter(notes));
  return notes;
}

}  // namespace limpid
