#include "ui/model/recipe_model.h"

#include <utility>

namespace limpid::ui {

void RecipeModel::edit(const std::function<void(Recipe&)>& change, const void* gesture) {
  Recipe recipe = value();
  change(recipe);
  recipe.region.reset();
  if (recipe == value()) {
    return;
  }
  if (gesture == nullptr || gesture != gesture_) {
    ++current_;
  }
  gesture_ = gesture;
  history_.resize(current_);
  history_.push_back(std::move(recipe));
  emit changed();
}

void RecipeModel::replace(const Recipe& recipe) {
  edit([&](Recipe& edited) { edited = recipe; });
}

void RecipeModel::forgetHistory() {
  endGesture();
  history_ = {value()};
  assign(current_, 0);
}

void RecipeModel::undo() {
  endGesture();
  assign(current_, current_ - (canUndo() ? 1 : 0));
}

void RecipeModel::redo() {
  endGesture();
  assign(current_, current_ + (canRedo() ? 1 : 0));
}

}  // namespace limpid::ui
