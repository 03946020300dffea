#include "core/recipe/advice/settings_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.h"

namespace limpid {
namespace {

std::string describeTerm(const Regulariser& term) {
  if (isTotalVariation(term)) {
    return fmt::format("TV {:g}", term.weight);
  }
  const RegulariserKind& kind = regulariserKind(term.kind);
  if (kind.shape.name.empty()) {
    return fmt::format("{} {:g}", kind.title, term.weight);
  }
  const std::string title = term.kind == "pnorm" ? "" : fmt::format("{} with ", kind.title);
  return fmt::format("{}{} = {:g} at {:g}", title, kind.shape.name, term.p, term.weight);
}

}  // namespace

std::string nameOfChannel(const StackInfo& stack, std::int64_t channel) {
  const std::string name = stack.channel(channel).name;
  return fmt::format("Channel {}{}", channel + 1, name.empty() ? "" : " (" + name + ")");
}

std::string describeRegularisers(std::span<const Regulariser> terms) {
  std::vector<std::string> parts(terms.size());
  std::ranges::transform(terms, parts.begin(), describeTerm);
  return parts.empty() ? "no regulariser" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string describeSettings(MethodKind method, int iterations, const SolverSettings& solver) {
  const bool preconditioned =
      method == MethodKind::Deconvolve && accelerationOf(solver) == Acceleration::Preconditioned;
  return fmt::format(
      "{}{}", counted(iterations, preconditioned ? "preconditioned iteration" : "iteration"),
      solver.regularisers.empty() ? "" : ", " + describeRegularisers(solver.regularisers));
}

}  // namespace limpid
