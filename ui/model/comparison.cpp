#include "ui/model/comparison.h"

#include "core/quality/settings_text.h"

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
  return toQt(describeSettings(recipe.iterations, recipe.solver.regularisers));
}

}  // namespace limpid::ui
