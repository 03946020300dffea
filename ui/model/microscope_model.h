#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/recipe/microscope/microscope_store.h"
#include "ui/model/recipe_model.h"
#include "ui/work/worker.h"

namespace limpid::ui {

/// The user's saved microscopes, and the one that the recipe was taken from.
class MicroscopeModel : public Model {
 public:
  explicit MicroscopeModel(RecipeModel& recipe);

  /// Call it once the recipe is that of the new stack. A microscope that `staysChosen` is applied
  /// to it.
  void follow(const StackInfo& stack, bool staysChosen);

  const std::vector<Microscope>& all() const { return saved_.all; }
  /// Null if there is none.
  const Microscope* chosen() const { return named(chosen_); }
  /// Whether the recipe has been edited away from it.
  bool isChanged() const {
    return chosen() != nullptr && !haveSameMicroscope(basis_, recipe_.asked());
  }
  /// One that matches the stack, while none is chosen.
  const Microscope* offered() const { return chosen() != nullptr ? nullptr : match_; }
  std::vector<Note> notes() const;
  bool busy() const { return worker_.busy(); }

  /// Null takes the last one's settings out of the recipe.
  void choose(const Microscope* microscope);

  /// For a stored recipe that was taken from it, and stays as it is.
  void recognise(const std::string& name);

  /// As a batch's `recipeFor`, with the edits that the microscope has had.
  std::function<Recipe(const StackInfo&)> outfitter(const Recipe& recipe,
                                                    const std::string& name) const;

  // These go on in the background.
  void saveAs(const std::string& name);
  /// Also puts the correction into the recipe.
  void keepCorrection(const ChromaticMeasurement& measurement);
  void importFile(const std::filesystem::path& file);
  void removeChosen();

 private:
  const Microscope* named(const std::string& name) const;

  /// Then reads the microscopes again.
  void change(const std::function<void()>& work, const std::function<void()>& afterwards = {});

  RecipeModel& recipe_;
  StackInfo stack_;
  SavedMicroscopes saved_;
  const Microscope* match_ = nullptr;
  std::string chosen_;
  Recipe basis_;
  Worker worker_;
};

}  // namespace limpid::ui
