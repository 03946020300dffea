#include "core/job/recipe_field.h"

namespace limpid {

RecipeFields fileFields() {
  return {};
}

}  // namespace limpid
