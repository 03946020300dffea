#pragma once

#include "core/job/recipe_field.h"

namespace limpid {

/// Those of psfFields() that describe the microscope and the sample.
RecipeFields opticsFields();

}  // namespace limpid
