#include "core/solve/settings.h"

#include <fmt/format.h>

#include <array>

#include "core/base/errors.h"

namespace limpid {

std::span<const RegulariserKind> regulariserKinds() {
  static constexpr std::array kKinds{
      RegulariserKind{
          "pnorm",
          "p-norm",
          "Penalises the gradient to the power p; total variation is p = 1.",
          {"p", "Below 1 favours flat areas with sharp edges; towards 2 smooths everything.", 0.001,
           2, 1}},
      RegulariserKind{"l1l2",
                      "L1-L2",
                      "Like total variation, but keeps more of the contrast of edges.",
                      {"alpha", "Towards 1, edges along the axes cost nothing.", 0, 1, 0.5}},
      RegulariserKind{"hessian", "Hessian",
                      "Penalises curvature: smooths noise without turning slopes into steps."}};
  return kKinds;
}

const RegulariserKind& regulariserKind(std::string_view name) {
  const auto found = std::ranges::find(regulariserKinds(), name, &RegulariserKind::name);
  if (found == regulariserKinds().end()) {
    throw UsageError(fmt::format("There is no regulariser \"{}\".", name));
  }
  return *found;
}

}  // namespace limpid
