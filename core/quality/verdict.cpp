#include "core/quality/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace limpid {
namespace {

struct Reason {
  Fitness fitness = Fitness::ToMeasure;
  std::string text;
};

std::optional<double> betterPsfWidth(const ChannelReport& channel) {
  return channel.prediction ? channel.prediction->betterPsfWidth : std::nullopt;
}

/// The iteration to stop at, if the result is clearly past it.
std::optional<int> earlierStop(const ChannelReport& channel, bool chosenByAuto) {
  constexpr double kClearOverfit = 0.01;
  if (!channel.prediction || chosenByAuto) {
    return std::nullopt;
  }
  const Course& course = channel.prediction->course;
  const int best = course.earliestTie().iteration;
  const bool isPast = channel.settings.iterations >= 2.5 * best &&
                      excessOf(course.last().score, course.best().score).isClear(kClearOverfit);
  return isPast ? std::optional(best) : std::nullopt;
}

Reason psfReason(const ChannelReport& channel) {
  const std::optional<double> factor = betterPsfWidth(channel);
  if (!factor) {
    return {};
  }
  const bool tooWide = *factor < 1;
  return {
      tooWide ? Fitness::NotToBeTrusted : Fitness::ToLookAt,
      fmt::format(
          "The PSF looks too {}: one {} as wide predicts the data clearly better. {} Check that it "
          "belongs to this microscope, objective, wavelength and voxel size.",
          tooWide ? "wide" : "narrow", tooWide ? "half" : "twice",
          tooWide ? "Objects come out too small, with dark rings."
                  : "Blur remains, unless the sample itself has no fine detail.")};
}

Reason noiseReason(const ChannelReport& channel, bool chosenByAuto) {
  constexpr double kMuchNoise = 0.2;
  constexpr double kMostlyNoise = 0.5;
  const std::optional<int> stop = earlierStop(channel, chosenByAuto);
  const std::string remedy =
      stop           ? fmt::format(
                           "Too many iterations: cross-validation favours about {}. Let Auto "
                           "choose, or use fewer.",
                           *stop)
      : chosenByAuto ? "Record with more light, or measure only sums over whole objects."
                     : "Let Auto choose the settings, or record with more light.";
  if (!channel.checks) {
    return stop ? Reason{Fitness::ToLookAt, "Fine specks are probably not real. " + remedy}
                : Reason();
  }
  const double share = channel.checks->noiseShare;
  if (share < kMuchNoise) {
    return {};
  }
  return {share < kMostlyNoise ? Fitness::ToLookAt : Fitness::NotToBeTrusted,
          fmt::format("Noise makes up {:.0f} % of the result's contrast, so fine specks are "
                      "probably not real. {}",
                      100 * share, remedy)};
}

Reason residualReason(const ChannelReport& channel, bool chosenByAuto) {
  constexpr double kMostSpread = 1.5;
  if (!channel.checks || channel.residualSpread < kMostSpread || betterPsfWidth(channel)) {
    return {};
  }
  const bool mayBeTheSettings = !chosenByAuto && !earlierStop(channel, chosenByAuto);
  return {Fitness::ToLookAt,
          fmt::format(
              "The result does not explain the data: what is left over is {:.1f} times the noise. "
              "{} the PSF and the background; a PSF measured from beads in this sample fits best.",
              channel.residualSpread,
              mayBeTheSettings ? "Let Auto choose the settings, and check" : "Check")};
}

Reason penaltyReason(const ChannelReport& channel) {
  const auto dimsTheBright = [](const Regulariser& term) {
    return term.kind == Regulariser().kind && term.p > 1 && term.weight > 0;
  };
  return std::ranges::any_of(channel.settings.solver.regularisers, dimsTheBright)
             ? Reason{Fitness::ToLookAt,
                      "A p-norm with p above 1 takes more light from bright objects than from dim "
                      "ones. To measure, use total variation or the Hessian."}
             : Reason();
}

Reason dimnessReason(const ChannelReport& channel) {
  if (!channel.checks || channel.photonsPerVoxel > 1.5) {
    return {};
  }
  return {
      Fitness::ToLookAt,
      fmt::format(
          "The sample gives only {:.2g} photons a voxel on average. A result cannot be negative, "
          "so "
          "near one photon a voxel some of the background's noise is kept as light and inflates "
          "totals. Subtract an empty region of the result when you measure.",
          channel.photonsPerVoxel)};
}

Reason cameraReason(const ChannelReport& channel) {
  if (channel.checks) {
    return {};
  }
  return {Fitness::ToLookAt,
          describeDoubt(channel.levels.law) +
              " So the result's noise and resolution could not be checked. Use the stack as "
              "the camera gave it, or give the gain."};
}

std::vector<Reason> reasonsOf(const Report& report, const ChannelReport& channel) {
  const std::string when =
      report.stack.timePoints > 1 ? fmt::format(" at time point {}", report.subject.time + 1) : "";
  if (!channel.levels.hasSignal) {
    return {{Fitness::NotToBeTrusted,
             "The result is empty" + when + ". Check the stack, and set a lower background."}};
  }
  if (channel.isOnlyNoise) {
    return {{Fitness::NotToBeTrusted, "Nothing stands out from the noise" + when +
                                          ", so what the result shows is not real. Check the "
                                          "focus, or record with more light."}};
  }
  if (report.stack.channel(channel.index).deconvolved) {
    return {{Fitness::NotToBeTrusted,
             "The stack had been deconvolved before. Start from the raw stack."}};
  }
  const bool chosenByAuto = report.subject.choice.channels.contains(channel.index) &&
                            isRegularised(channel.settings.solver);
  return {psfReason(channel),
          noiseReason(channel, chosenByAuto),
          residualReason(channel, chosenByAuto),
          penaltyReason(channel),
          dimnessReason(channel),
          cameraReason(channel)};
}

/// The job takes the PSF at its word, and the checks may know better.
bool isRefuted(const Note& note, const Report& report) {
  return std::ranges::any_of(report.channels, [&](const ChannelReport& channel) {
    const bool concerns = !note.text.starts_with("Channel ") ||
                          note.text.starts_with(fmt::format("Channel {}. ", channel.index + 1));
    return concerns && betterPsfWidth(channel) && !channel.sampling.empty() &&
           note.text.ends_with(channel.sampling.front().text);
  });
}

}  // namespace

std::string Verdict::heading() const {
  constexpr std::array kHeadings{"Fit to measure.", "Fit to look at.", "Not to be trusted."};
  return kHeadings.at(static_cast<std::size_t>(fitness));
}

Verdict verdictOf(const Report& report) {
  constexpr std::size_t kMostReasons = 3;
  Verdict verdict;
  std::vector<Reason> reasons;
  for (const ChannelReport& channel : report.channels) {
    for (const auto& [fitness, text] : reasonsOf(report, channel)) {
      if (fitness != Fitness::ToMeasure) {
        reasons.push_back({fitness, channel.name.empty() ? text : channel.name + ". " + text});
      }
    }
  }
  for (const Note& note : report.subject.notes) {
    if (isRefuted(note, report)) {
      continue;
    }
    // Where and how fast it ran does not bear on the result.
    if (note.warning && note.topic != Note::Topic::Device) {
      reasons.push_back({Fitness::ToLookAt, note.text});
    } else {
      verdict.remarks.push_back({note.topic, note.text});
    }
  }
  std::ranges::stable_sort(reasons, std::greater(), &Reason::fitness);
  std::vector<Note> lesser;
  for (const Reason& reason : reasons) {
    verdict.fitness = std::max(verdict.fitness, reason.fitness);
    if (verdict.reasons.size() < kMostReasons) {
      verdict.reasons.push_back(reason.text);
    } else {
      lesser.push_back({Note::Topic::Quality, reason.text, true});
    }
  }
  verdict.remarks.insert(verdict.remarks.begin(), lesser.begin(), lesser.end());
  return verdict;
}

}  // namespace limpid
