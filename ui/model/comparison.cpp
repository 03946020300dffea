#include "ui/model/comparison.h"

#include "core/base/mapped.h"
#include "core/recipe/advice/differences.h"
#include "core/recipe/advice/settings_text.h"
#include "core/recipe/channels.h"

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
  const auto describe = [](const Recipe& one) {
    return toQt(describeSettings(one.method, iterationsOf(one), one.solver));
  };
  QString text = describe(recipe);
  for (const auto& [channel, values] : recipe.channels) {
    const Recipe own = forChannel(recipe, {}, channel);
    if (own.method == MethodKind::None || describe(own) != describe(recipe)) {
      text += QObject::tr("; channel %1: %2")
                  .arg(channel + 1)
                  .arg(own.method == MethodKind::None ? QObject::tr("left alone") : describe(own));
    }
  }
  return text;
}

QString summarise(const Candidate& candidate, const std::vector<Candidate>& all) {
  return summarise(candidate.recipe) +
         toQt(describeDifferences(candidate.recipe, mapped(all, &Candidate::recipe)));
}

}  // namespace limpid::ui
