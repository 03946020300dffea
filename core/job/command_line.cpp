#include "core/job/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/base/text.h"
#include "core/job/parameters.h"

namespace limpid {
namespace {

std::string shellWord(const std::filesystem::path& path) {
  std::string text = pathToText(path);
  if (text.starts_with('-')) {
    text.insert(0, "./");
  }
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-./").find(letter) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) {
    return text;
  }
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  }
  return word + "'";
}

}  // namespace

std::string commandLineFor(const Recipe& recipe, const std::filesystem::path& input,
                           const std::filesystem::path& output) {
  using namespace parameters;
  const SolverSettings defaults;
  std::string command = "limpid deconvolve " + shellWord(input);
  const auto add = [&](const Parameter& parameter, const auto&... value) {
    command += fmt::format(" --{}", parameter.name);
    ((command += fmt::format(" {}", value)), ...);
  };

  for (const auto& psf : recipe.psfs) {
    add(kPsf, shellWord(psf));
  }
  if (recipe.psfAsIs) {
    add(kPsfAsIs);
  }
  add(kIterations, recipe.iterations);
  for (const std::optional<double> background : recipe.backgrounds) {
    add(kBackground, background ? fmt::format("{}", *background) : "auto");
  }
  for (const PNorm& term : recipe.solver.regularisers) {
    if (term.p == 1) {
      add(kTotalVariation, term.weight);
    } else {
      add(kPNorm, fmt::format("{}:{}", term.p, term.weight));
    }
  }
  if (recipe.solver.acceleration != defaults.acceleration) {
    add(kAcceleration, kAcceleration.nameOf(recipe.solver.acceleration));
  }
  if (recipe.solver.boundary != defaults.boundary) {
    add(kBoundary, kBoundary.nameOf(recipe.solver.boundary));
  }
  if (recipe.solver.skipSaturated) {
    add(kSkipSaturated);
  }
  if (recipe.voxelSize != VoxelSize()) {
    const auto side = [&](int axis) {
      return recipe.voxelSize[axis] ? fmt::format("{}", *recipe.voxelSize[axis]) : "";
    };
    add(kVoxelSize, fmt::format("{},{},{}", side(0), side(1), side(2)));
  }
  if (recipe.region) {
    add(kRegion, formatBox(*recipe.region));
  }
  return command + " -o " + shellWord(output);
}

}  // namespace limpid
