#include "core/recipe/choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "core/base/errors.h"
#include "core/recipe/advice/settings_text.h"
#include "core/recipe/channels.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/options/table.h"
#include "core/recipe/psf/geometry.h"
#include "core/recipe/psf/optics.h"
#include "core/recipe/resolve.h"

namespace limpid {
namespace {

const std::vector<std::string_view>& keysOfAuto() {
  static const std::vector<std::string_view> keys{parameters::kIterations.name,
                                                  regulariserOption().key, parameters::kLift.name,
                                                  parameters::kAcceleration.name};
  return keys;
}

}  // namespace

std::vector<std::int64_t> channelsLeftToAuto(const Recipe& recipe, const StackInfo& solved) {
  std::vector<std::int64_t> channels;
  for (std::int64_t channel = 0; channel < solved.channels; ++channel) {
    if (const Recipe own = forChannel(recipe, solved, channel);
        own.method == MethodKind::Deconvolve && !own.iterations) {
      channels.push_back(channel);
    }
  }
  return channels;
}

bool wantsFit(const Recipe& recipe, const StackInfo& solved) {
  const bool generated = recipe.psfs.empty();
  if (!uses(MethodKind::Deconvolve, recipe, solved) ||
      (!generated && (recipe.psfAsIs || hasDeskewStep(recipe)))) {
    return false;
  }
  if (recipe.fitPsf || channelsLeftToAuto(recipe, solved).empty()) {
    return recipe.fitPsf == true;
  }
  return generated ? recipe.fitted.optics == PsfModelSettings() ||
                         std::ranges::none_of(findOptics(recipe, solved), &FoundOptics::usesFit)
                   : !recipe.fitted.deskewAngle;
}

bool needsChoice(const Recipe& recipe, const StackInfo& solved) {
  return !channelsLeftToAuto(recipe, solved).empty() || wantsFit(recipe, solved);
}

Recipe withFit(Recipe recipe, const std::optional<PsfFit>& fit) {
  if (fit) {
    recipe.fitted = fit->found;
    recipe.fitPsf.reset();
  }
  return recipe;
}

std::vector<Note> describeFit(const PsfFit& fit) {
  if (fit.basis.empty()) {
    return {};
  }
  return {{Note::Topic::Psf,
           fit.gain > 0
               ? fmt::format("The fitted PSF has {:.1f} % less cross-validation error than the "
                             "stated one, from {}.",
                             100 * fit.gain, fit.basis)
               : fmt::format("The PSF stays as stated: in {}, no other was clearly better.",
                             fit.basis)}};
}

void leaveToAuto(Recipe& recipe) {
  copyValuesOfAuto({}, recipe);
}

void copyValuesOfAuto(const Recipe& from, Recipe& to) {
  to.iterations = from.iterations;
  to.solver.regularisers = from.solver.regularisers;
  to.solver.lift = from.solver.lift;
  to.solver.acceleration = from.solver.acceleration;
  forgetOwnValues(to, keysOfAuto());
  for (const auto& [channel, values] : from.channels) {
    for (const auto& value : values) {
      if (std::ranges::count(keysOfAuto(), value.first) > 0) {
        to.channels[channel].insert(value);
      }
    }
  }
}

Recipe withChoice(Recipe recipe, const AutoChoice& choice, const StackInfo& solved) {
  using Values = std::tuple<int, std::vector<Regulariser>, std::optional<double>, Acceleration>;
  recipe = withFit(std::move(recipe), choice.fit);
  std::map<std::int64_t, Values> values;
  bool anyOpen = false;
  for (std::int64_t channel = 0; channel < solved.channels; ++channel) {
    const Recipe own = forChannel(recipe, solved, channel);
    if (own.method == MethodKind::None) {
      continue;
    }
    anyOpen = anyOpen || !own.iterations;
    const auto chosen = choice.channels.find(channel);
    values[channel] =
        own.method == MethodKind::Deconvolve && !own.iterations && chosen != choice.channels.end()
            ? Values(chosen->second.iterations, chosen->second.regularisers, chosen->second.lift,
                     chosen->second.acceleration)
            : Values(iterationsOf(own), own.solver.regularisers, own.solver.lift,
                     own.solver.acceleration.value_or(Acceleration::Momentum));
  }
  if (!anyOpen) {
    return recipe;
  }
  const auto give = [](const Values& given, Recipe& to) {
    std::tie(to.iterations, to.solver.regularisers, to.solver.lift, to.solver.acceleration) = given;
  };
  const Values& first = values.begin()->second;
  // Shared values also serve a stack with other channels.
  if (std::ranges::all_of(values, [&](const auto& each) { return each.second == first; })) {
    give(first, recipe);
    forgetOwnValues(recipe, keysOfAuto());
    return recipe;
  }
  for (const auto& each : values) {
    editChannel(recipe, solved, each.first, [&](Recipe& own) { give(each.second, own); });
  }
  return recipe;
}

std::vector<Note> describeChoice(const AutoChoice& choice, const StackInfo& solved) {
  std::vector<Note> notes = describeFit(choice.fit.value_or(PsfFit()));
  for (const auto& [channel, own] : choice.channels) {
    notes.push_back(
        {Note::Topic::Quality,
         fmt::format("{}Auto chose {}{}, from {}.",
                     solved.channels > 1 ? nameOfChannel(solved, channel) + ". " : "",
                     describeSettings(MethodKind::Deconvolve, own.iterations,
                                      {own.acceleration, {}, own.regularisers}),
                     choice.sharedBy.empty() ? "" : " for the whole batch", own.basis)});
  }
  return notes;
}

std::string choiceToJson(const AutoChoice& choice) {
  Json json{{"channels", Json::array()}};
  for (const auto& [channel, own] : choice.channels) {
    json["channels"].push_back(
        {{"channel", channel + 1},
         {"iterations", own.iterations},
         {"regularisers",
          regulariserOption().toJson({.solver = {.regularisers = own.regularisers}})},
         {"acceleration", parameters::kAcceleration.nameOf(own.acceleration)},
         {"basis", own.basis}});
    if (own.lift) {
      json["channels"].back()["lift"] = *own.lift;
    }
  }
  if (choice.fit) {
    json["fit"] = {{"found", fittedPsfOption().toJson({.fitted = choice.fit->found})},
                   {"gain", choice.fit->gain},
                   {"basis", choice.fit->basis}};
  }
  if (!choice.sharedBy.empty()) {
    json["batch"] = choice.sharedBy;
  }
  return json.dump();
}

std::optional<AutoChoice> choiceFromJson(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    AutoChoice choice{.sharedBy = json.value("batch", "")};
    for (const Json& each : json.at("channels")) {
      const int iterations = each.at("iterations").get<int>();
      Recipe own{.iterations = iterations};
      regulariserOption().fromJson({"regularisers", each.at("regularisers")}, own);
      if (each.contains("lift")) {
        own.solver.lift = each.at("lift").get<double>();
      }
      validate(own);
      choice.channels[each.at("channel").get<std::int64_t>() - 1] = {
          iterations, own.solver.regularisers, own.solver.lift, each.at("basis").get<std::string>(),
          parameters::kAcceleration.parse(each.value("acceleration", "momentum"))};
    }
    if (json.contains("fit")) {
      const Json& fit = json.at("fit");
      Recipe own;
      fittedPsfOption().fromJson({"found", fit.at("found")}, own);
      validate(own);
      choice.fit = {own.fitted, fit.at("gain").get<double>(), fit.at("basis").get<std::string>()};
    }
    return choice;
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::optional<AutoChoice> choiceIn(const std::string& provenance) {
  const Json json = Json::parse(provenance, nullptr, false);
  const Json::json_pointer place(std::string("/run/") + kChoiceKey);
  return json.contains(place) ? choiceFromJson(json[place].dump()) : std::nullopt;
}

}  // namespace limpid
