#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/base/errors.h"
#include "core/ops/filter/corrections.h"
#include "core/steps/settings.h"
#include "core/steps/stage.h"

namespace limpid::step {

struct Shading {
  static constexpr std::string_view kName = "shading";

  std::filesystem::path dark;
  std::filesystem::path flat;
  double offset = 0;       ///< Stands in for a dark frame.
  bool keepLevel = false;  ///< Leaves the dark frame's mean, as an even background.

  bool operator==(const Shading&) const = default;

  static StepKind describe() {
    return {
        "Dark frame and flat field",
        "Subtracts a dark frame, and evens out the illumination with a flat field.",
        Place::OnlyBefore,
        {setting(&Shading::dark,
                 asFile({"dark", "An image taken without light; several planes are averaged.",
                         "Dark frame"}),
                 {{"dark", Effect::Adds, "Subtracts a dark frame."}}),
         setting(&Shading::flat,
                 asFile({"flat", "An image of an even sample; several planes are averaged.",
                         "Flat field"}),
                 {{"flat", Effect::Adds, "Divides by a flat field."}}),
         setting(&Shading::offset,
                 asNumber({{"offset", "The camera's offset in counts, in place of a dark frame.",
                            "Offset"},
                           0,
                           1e30}),
                 {{"dark-offset"}}),
         setting(
             &Shading::keepLevel,
             asSwitch(
                 {"keep-level",
                  "Leaves the dark frame's mean as an even background, so counts stay positive.",
                  "Keep the dark level"}),
             {{"keep-dark-level", Effect::Changes}})}};
  }

  void reshape(const StackInfo&) const {
    if (dark.empty() && flat.empty() && offset == 0) {
      throw UsageError("Choose a dark frame, a flat field or an offset.");
    }
    if (!dark.empty() && offset != 0) {
      throw UsageError("Give a dark frame or an offset, not both.");
    }
  }

  Stage fit(const Fitting& to) const {
    const auto channels = std::make_shared<std::vector<limpid::Shading>>();
    std::int64_t deadPixels = 0;
    for (std::int64_t channel = 0; channel < to.stack.channels; ++channel) {
      const Volume unlit = darkFrame(channel, to);
      const Volume even = flat.empty() ? Volume() : readCalibration(flat, channel, to);
      channels->push_back(
          prepareShading(to.processor, to.stack.extent, &unlit, flat.empty() ? nullptr : &even));
      if (keepLevel) {
        keepMeanOfDark(channels->back());
      }
      deadPixels = std::max(deadPixels, channels->back().deadPixels);
    }
    const auto compute = [=](const StageRequest& request) {
      return correctShading(request.processor, {request.read(request.box), request.box.origin},
                            channels->at(request.frame.channel));
    };
    const Stage stage = withWarningIf(
        deadPixels > 0,
        fmt::format("Flat field: {} pixels get almost no light, and count as not measured.",
                    deadPixels),
        {compute});
    return withWarningIf(
        dark.empty() && offset == 0,
        "Flat field: no dark frame or offset is given, so any camera offset is divided too.",
        stage);
  }

 private:
  Volume darkFrame(std::int64_t channel, const Fitting& to) const {
    if (!dark.empty()) {
      return readCalibration(dark, channel, to);
    }
    Volume even({to.stack.extent.x, to.stack.extent.y, 1});
    std::ranges::fill(even.voxels(), static_cast<float>(offset));
    return even;
  }

  /// Changes the dark frame so that its mean stays in the corrected image.
  static void keepMeanOfDark(limpid::Shading& shading) {
    const std::span<float> unlit = shading.dark.voxels();
    const double level = std::reduce(unlit.begin(), unlit.end(), 0.0) / std::ssize(unlit);
    std::ranges::transform(unlit, shading.gain.voxels(), unlit.begin(),
                           [&](float counts, float gain) { return counts - level / gain; });
  }
};

}  // namespace limpid::step
