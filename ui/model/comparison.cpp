#include "ui/model/comparison.h"

namespace limpid::ui {

void Comparison::pin(const Recipe& recipe, const Picture& picture) {
  candidates_.push_back({tr("Pin %1").arg(++pinned_), recipe, picture});
  emit changed();
}

void Comparison::unpin(std::size_t index) {
  candidates_.erase(candidates_.begin() + static_cast<std::ptrdiff_t>(index));
  if (reference_ == index) {
    reference_.reset();
  } else if (reference_ > index) {
    --*reference_;
  }
  emit changed();
}

void Comparison::unpinAll() {
  candidates_.clear();
  pinned_ = 0;
  reference_.reset();
  emit changed();
}

void Comparison::compareWith(std::optional<std::size_t> candidate) {
  reference_ = candidate < candidates_.size() ? candidate : std::nullopt;
  if (mode_ != ViewMode::SideBySide) {
    mode_ = ViewMode::Split;
  }
  emit changed();
}

QString summarise(const Recipe& recipe) {
  QString text = recipe.iterations == 1 ? QObject::tr("1 iteration")
                                        : QObject::tr("%1 iterations").arg(recipe.iterations);
  for (const PNorm& term : recipe.solver.regularisers) {
    text += term.p == 1 ? QObject::tr(", TV %1").arg(term.weight)
                        : QObject::tr(", p = %1 at %2").arg(term.p).arg(term.weight);
  }
  return text;
}

}  // namespace limpid::ui
