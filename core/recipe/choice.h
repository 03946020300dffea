#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/observer.h"
#include "core/image/stack.h"
#include "core/recipe/recipe.h"

// What a recipe leaves to Auto, and what becomes of it once Auto has chosen.
namespace limpid {

struct ChannelChoice {
  int iterations = 0;
  std::vector<Regulariser> regularisers;
  std::optional<double> lift;
  std::string basis;  ///< Such as "11 trials on 2 regions".
  Acceleration acceleration = Acceleration::Momentum;

  bool operator==(const ChannelChoice&) const = default;
};

struct PsfFit {
  FittedPsf found;
  double gain = 0;    ///< The share of the error on held-out pixels that it has removed.
  std::string basis;  ///< Such as "70 trials". Empty if there was nothing to fit, or to go by.

  bool operator==(const PsfFit&) const = default;
};

struct AutoChoice {
  std::map<std::int64_t, ChannelChoice> channels;  ///< Without those that had nothing to go by.
  std::string sharedBy;  ///< Stands for the stacks of a batch. Empty if it is for one stack.

  std::optional<PsfFit> fit;

  bool operator==(const AutoChoice&) const = default;
};

/// Those that are deconvolved, and have no iterations. `solved` is the stack as the solver sees it.
std::vector<std::int64_t> channelsLeftToAuto(const Recipe& recipe, const StackInfo& solved);

/// Whether the PSF has yet to be fitted. Of a PSF file, that only asks if it is skewed as the
/// stack.
bool wantsFit(const Recipe& recipe, const StackInfo& solved);

/// Whether anything is left to Auto or to the fit.
bool needsChoice(const Recipe& recipe, const StackInfo& solved);

Recipe withFit(Recipe recipe, const std::optional<PsfFit>& fit);

std::vector<Note> describeFit(const PsfFit& fit);

/// Takes out the iterations, regularisers, lift and acceleration, of single channels too.
void leaveToAuto(Recipe& recipe);

/// Gives `to` the iterations, regularisers, lift and acceleration of `from`, of single channels
/// too.
void copyValuesOfAuto(const Recipe& from, Recipe& to);

/// Leaves nothing to Auto: a channel that the choice lacks gets the usual iterations.
Recipe withChoice(Recipe recipe, const AutoChoice& choice, const StackInfo& solved);

std::vector<Note> describeChoice(const AutoChoice& choice, const StackInfo& solved);

/// The key under which a result's record has it.
inline constexpr const char* kChoiceKey = "auto";

std::string choiceToJson(const AutoChoice& choice);
/// Empty if the text is no such thing.
std::optional<AutoChoice> choiceFromJson(std::string_view text);
/// From a result's provenance.
std::optional<AutoChoice> choiceIn(const std::string& provenance);

}  // namespace limpid
