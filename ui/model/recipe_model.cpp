#include "ui/model/recipe_model.h"

#include <algorithm>
#include <utility>
#include "core/recipe/channels.h"

namespace limpid::ui {

void RecipeModel::follow(const StackInfo& solved) {
  solved_ = solved;
  assign(value_, chosen());
}

void RecipeModel::setChoice(const std::optional<AutoChoice>& choice) {
  choice_ = choice;
  assign(value_, chosen());
}

Recipe RecipeModel::chosen() const {
  return choice_ ? withChoice(asked(), *choice_, solved_) : asked();
}

void RecipeModel::announce() {
  value_ = chosen();
  emit changed();
}

std::vector<std::int64_t> RecipeModel::takenOverBy(const Recipe& next) const {
  std::vector<std::int64_t> taken;
  const std::vector<std::int64_t> open = leftToAuto();
  for (std::int64_t channel = 0; channel < solved_.channels; ++channel) {
    const Recipe before = forChannel(value_, solved_, channel);
    const Recipe after = forChannel(next, solved_, channel);
    // Another kind of back projector drops the iterations, for Auto to choose again.
    const bool staysOpen = !after.iterations && std::ranges::count(open, channel) > 0;
    if ((after.iterations != before.iterations && !staysOpen) ||
        after.solver.regularisers != before.solver.regularisers ||
        after.solver.lift != before.solver.lift ||
        (after.solver.acceleration != before.solver.acceleration && !next.channels.empty())) {
      taken.push_back(channel);
    }
  }
  return taken;
}

void RecipeModel::edit(const std::function<void(Recipe&)>& change, const void* gesture) {
  Recipe recipe = value();
  change(recipe);
  const std::vector<std::int64_t> taken = takenOverBy(recipe);
  const auto staysOpen = [&](std::int64_t channel) {
    return std::ranges::count(taken, channel) == 0;
  };
  if (!taken.empty() &&
      (areChannelsLinked(recipe) || std::ranges::none_of(leftToAuto(), staysOpen))) {
    recipe = withChoice(recipe, {}, solved_);
  } else if (!leftToAuto().empty()) {
    const Recipe shown = recipe;
    copyValuesOfAuto(asked(), recipe);
    // Auto chooses again for another acceleration.
    if (shown.solver.acceleration != value().solver.acceleration) {
      recipe.solver.acceleration = shown.solver.acceleration;
    }
    for (const std::int64_t channel : taken) {
      Recipe own = forChannel(shown, solved_, channel);
      own.iterations = iterationsOf(own);
      editChannel(recipe, solved_, channel, [&](Recipe& one) { copyValuesOfAuto(own, one); });
    }
  }
  push(std::move(recipe), gesture);
}

void RecipeModel::push(Recipe recipe, const void* gesture) {
  recipe.region.reset();
  // Momentum solves as an open acceleration does, but leaves Auto no choice.
  if (recipe != asked() || recipe.solver.acceleration != asked().solver.acceleration) {
    if (gesture == nullptr || gesture != gesture_) {
      ++current_;
    }
    gesture_ = gesture;
    history_.resize(current_);
    history_.push_back(std::move(recipe));
  }
  announce();
}

void RecipeModel::amend(const std::function<void(Recipe&)>& change) {
  const Recipe before = asked();
  change(history_[current_]);
  if (asked() != before) {
    announce();
  }
}

void RecipeModel::replace(const Recipe& recipe) {
  choice_.reset();
  push(recipe, nullptr);
}

void RecipeModel::makeDoWith(const Recipe& recipe) {
  const Recipe before = intended();
  adopt(recipe);
  beforeAndAfterCancel_ = {before, asked()};
}

Recipe RecipeModel::intended() const {
  Recipe recipe = asked();
  if (beforeAndAfterCancel_) {
    copyValuesOfAuto(beforeAndAfterCancel_->second, recipe);
    if (recipe != asked()) {
      return asked();
    }
    copyValuesOfAuto(beforeAndAfterCancel_->first, recipe);
  }
  return recipe;
}

void RecipeModel::forgetHistory() {
  beforeAndAfterCancel_.reset();
  endGesture();
  history_ = {asked()};
  current_ = 0;
  announce();
}

void RecipeModel::undo() {
  endGesture();
  current_ -= canUndo() ? 1 : 0;
  announce();
}

void RecipeModel::redo() {
  endGesture();
  current_ += canRedo() ? 1 : 0;
  announce();
}

}  // namespace limpid::ui
