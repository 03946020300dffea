#include "core/job/recipe_field.h"

namespace limpid {

RecipeFields stepFields() {
  return {};
}

}  // namespace limpid
