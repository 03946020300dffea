#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/quality/report.h"
#include "core/recipe/advice/settings_text.h"
#include "core/recipe/options/psf_parameters.h"
#include "core/recipe/psf/optics.h"
#include "core/recipe/resolve.h"

namespace limpid {
namespace {

std::string algorithmSentence(const std::string& subject, const ChannelSettings& settings) {
  constexpr std::array kAccelerations{"Nesterov-type momentum",
                                      "preconditioned Nesterov-type momentum",
                                      "Biggs-Andrews acceleration", "no acceleration"};
  constexpr std::array kBackProjectors{"", "a Wiener-Butterworth back projector",
                                       "an OTF-masked Wiener back projector"};
  const SolverSettings& solver = settings.solver;
  return fmt::format(
      "{} deconvolved in Limpid {} by {} of the Richardson-Lucy method, with "
      "{} and {} boundaries{}.",
      subject, LIMPID_VERSION, counted(settings.iterations, "iteration"),
      solver.backProjector == BackProjector::Adjoint
          ? kAccelerations.at(static_cast<std::size_t>(accelerationOf(solver)))
          : kBackProjectors.at(static_cast<std::size_t>(solver.backProjector)),
      solver.boundary == Boundary::Open ? "open" : "periodic",
      solver.backProjector == BackProjector::Adjoint && solver.lift > 0
          ? fmt::format(", keeping voxels above {:g} % of the mean intensity",
                        100 * solver.lift.value_or(0))
          : "");
}

std::string penaltySentence(const SolverSettings& solver) {
  std::vector<std::string> terms;
  for (const Regulariser& term : solver.regularisers) {
    const RegulariserKind& kind = regulariserKind(term.kind);
    const bool shaped = !isTotalVariation(term) && !kind.shape.name.empty();
    terms.push_back(fmt::format(
        "{} ({}weight {:g})", isTotalVariation(term) ? "total variation" : kind.title,
        shaped ? fmt::format("{} = {:g}, ", kind.shape.name, term.p) : "", term.weight));
  }
  return isRegularised(solver)
             ? fmt::format("The regularisation was {}.", fmt::join(terms, " plus "))
             : "No regularisation was used.";
}

/// One for all channels, or one for each.
std::vector<std::string> solverSentences(const Report& report) {
  const auto sentenceOn = [](const ChannelSettings& own, const std::string& subject) {
    if (own.deconvolves()) {
      return algorithmSentence(subject, own) + ' ' + penaltySentence(own.solver);
    }
    return own.isLeftAlone()
               ? subject + " not deconvolved."
               : fmt::format("{} denoised with {}, and not deconvolved.", subject,
                             describeSettings(own.method, own.iterations, own.solver));
  };
  const std::vector<ChannelSettings> channels = resolve(report.recipe, report.stack);
  const auto each =
      mapped(channels, [&](const auto& own) { return sentenceOn(own, "Images were"); });
  if (std::ranges::count(each, each.front()) == std::ssize(each)) {
    return {each.front()};
  }
  return tabulated(std::ssize(channels), [&](std::int64_t channel) {
    return sentenceOn(channels[channel], nameOfChannel(report.stack, channel) + " was");
  });
}

/// What neither the user nor the file has stated is left for the author to fill in.
std::string acquisitionSentence(const Report& report) {
  const std::vector<FoundOptics> all = findOptics(report.recipe, report.stack);
  const auto listed = [&](const parameters::Quantity& quantity, double Optics::* member) {
    std::vector<std::string> values = mapped(report.channels, [&](const ChannelReport& channel) {
      const FoundOptics& found = all.at(channel.index);
      const auto origin = found.origins.find(&quantity);
      const bool stated = origin != found.origins.end() &&
                          (origin->second == Origin::Given || origin->second == Origin::File);
      return stated ? fmt::format("{:g}", found.optics.*member) : "[not stated]";
    });
    values.resize(!values.empty() &&
                          std::ranges::count(values, values.front()) == std::ssize(values)
                      ? 1
                      : values.size());
    return fmt::format("{}", fmt::join(values, ", "));
  };
  const bool twoPhoton = std::ranges::any_of(
      all, [](const FoundOptics& found) { return found.optics.modality == Modality::TwoPhoton; });
  return fmt::format(
      "Images were recorded with a numerical aperture of {}, at an {} wavelength of {} nm, with "
      "voxels of {}.",
      listed(parameters::kAperture, &Optics::numericalAperture),
      twoPhoton ? "excitation" : "emission",
      twoPhoton ? listed(parameters::kExcitation, &Optics::excitation)
                : listed(parameters::kEmission, &Optics::emission),
      hasVoxelSize(report.stack) ? formatVoxelSize(report.stack.voxelSize) : "[not stated]");
}

std::string psfSentence(const Report& report) {
  const auto names =
      mapped(report.recipe.psfs, [](const auto& psf) { return pathToText(psf.filename()); });
  if (!names.empty()) {
    const bool deskewed = report.recipe.fitted.deskewAngle && report.recipe.fitPsf != false;
    return fmt::format("The point spread function was taken from {}{}.", fmt::join(names, ", "),
                       deskewed ? ", and deskewed as the images were" : "");
  }
  const FoundOptics found =
      findOptics(report.recipe, report.stack).at(report.channels.front().index);
  const std::string fitted = describeFitted(found);
  return fmt::format("The point spread function was computed from a model of the optics{}.{}",
                     report.channels.front().followsDepth ? ", for the depth of each plane" : "",
                     fitted.empty()
                         ? ""
                         : fmt::format(" These were fitted by cross-validation on held-out camera "
                                       "pixels, and describe the blur rather than the sample: {}.",
                                       fitted));
}

std::string backgroundSentence(const Report& report) {
  std::vector<std::string> values;
  values.reserve(report.channels.size());
  for (const ChannelReport& channel : report.channels) {
    const Levels& levels = channel.levels;
    values.push_back(fmt::format("{:.5g} counts{} with a noise floor of {:.3g}", levels.background,
                                 levels.basis == BackgroundBasis::Given ? "" : " (estimated)",
                                 levels.noiseFloor));
  }
  return fmt::format(
      "The noise was modelled as shifted Poisson. A constant background of {}{} was part of the "
      "model, and is not in the result.",
      fmt::join(values, ", "), values.size() > 1 ? ", by deconvolved channel," : "");
}

}  // namespace

std::string methodsOf(const Report& report) {
  const Recipe& recipe = report.recipe;
  std::vector<std::string> sentences = solverSentences(report);
  sentences.insert(sentences.begin(), acquisitionSentence(report));
  sentences.insert(sentences.end(), {psfSentence(report), backgroundSentence(report)});
  const auto addIf = [&](bool applies, const char* sentence) {
    if (applies) {
      sentences.emplace_back(sentence);
    }
  };
  addIf(!report.subject.choice.channels.empty(),
        "The settings were chosen by cross-validation on held-out camera pixels.");
  const auto any = [&](bool (*has)(const Levels&)) {
    return std::ranges::any_of(report.channels, has, &ChannelReport::levels);
  };
  addIf(any([](const Levels& l) { return l.defects.fill.has_value(); }),
        "Voxels that had been filled in were left out.");
  addIf(any([](const Levels& l) { return l.ceiling.has_value(); }),
        "Saturated voxels were treated as lower bounds.");
  addIf(any([](const Levels& l) { return !l.defects.hotPixels.empty(); }),
        "Hot pixels were left out.");
  addIf(any([](const Levels& l) { return !l.lamp.empty(); }),
        "The flicker of the lamp between planes was divided out.");
  addIf(!recipe.before.empty() || !recipe.after.empty(),
        "Further processing steps are listed in the recipe.");
  addIf(std::ranges::any_of(report.channels, [](const auto& c) { return c.checks.has_value(); }),
        "Resolution was estimated by Fourier shell correlation (threshold 1/7) of two halves of "
        "the photons, split binomially and deconvolved independently.");
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace limpid
