#pragma once

#include <functional>
#include <vector>

#include "core/base/observer.h"
#include "core/recipe/choice.h"
#include "core/recipe/recipe.h"
#include "ui/model/model.h"

namespace limpid::ui {

/// The parameters, with undo. They hold no region: the preview's box is no part of a job.
class RecipeModel : public Model {
 public:
  /// With Auto's choice, once there is one.
  const Recipe& value() const { return value_; }
  /// As the user has set them.
  const Recipe& asked() const { return history_[current_]; }
  std::vector<std::int64_t> leftToAuto() const { return channelsLeftToAuto(asked(), solved_); }

  void follow(const StackInfo& solved);
  const std::optional<AutoChoice>& choice() const { return choice_; }
  void setChoice(const std::optional<AutoChoice>& choice);

  /// Edits of one `gesture`, such as the drag of a slider, are undone together. One that
  /// touches iterations or regularisers takes those channels over from Auto, with the rest of its
  /// choice.
  void edit(const std::function<void(Recipe&)>& change, const void* gesture = nullptr);
  void endGesture() { gesture_ = nullptr; }

  /// For what follows from the user's edits rather than being one: it is not undone on its own.
  void amend(const std::function<void(Recipe&)>& change);

  /// Drops Auto's choice.
  void replace(const Recipe& recipe);

  /// For settings whose picture the user has picked: nothing of them is left to Auto.
  void adopt(const Recipe& recipe) { push(withChoice(recipe, {}, solved_), nullptr); }
  /// The same for those that a cancelled search leaves.
  void makeDoWith(const Recipe& recipe);
  /// asked(), but with Auto's values left open again if only a cancelled search has set them.
  Recipe intended() const;
  /// Makes the present parameters the earliest that can be returned to.
  void forgetHistory();

  bool canUndo() const { return current_ > 0; }
  bool canRedo() const { return current_ + 1 < history_.size(); }
  void undo();
  void redo();

 private:
  std::vector<std::int64_t> takenOverBy(const Recipe& next) const;
  void push(Recipe recipe, const void* gesture);
  Recipe chosen() const;
  void announce();

  StackInfo solved_;
  std::optional<AutoChoice> choice_;
  Recipe value_;
  std::vector<Recipe> history_{Recipe{}};
  std::size_t current_ = 0;
  std::optional<std::pair<Recipe, Recipe>> beforeAndAfterCancel_;
  const void* gesture_ = nullptr;
};

}  // namespace limpid::ui
