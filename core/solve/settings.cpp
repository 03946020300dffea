#include "core/solve/settings.h"

#include <fmt/format.h>

#include <array>
#include <tuple>

#include "core/base/errors.h"
#include "core/device/formulas/regularisers/all.h"

namespace limpid {

bool SolverSettings::operator==(const SolverSettings& other) const {
  const auto parts = [](const SolverSettings& each) {
    const auto& [acceleration, boundary, regularisers, backProjector, lift, preconditioned] = each;
    return std::tuple(acceleration.value_or(Acceleration::Momentum), boundary, regularisers,
                      backProjector, lift, preconditioned);
  };
  return parts(*this) == parts(other);
}

std::span<const RegulariserKind> regulariserKinds() {
  static constexpr std::array kKinds = std::apply(
      [](auto... each) { return std::array{decltype(each)::kKind...}; }, regularisers::All());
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
