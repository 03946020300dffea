#pragma once

#include <QStringList>

#include "core/image/stack.h"
#include "core/recipe/recipe.h"

namespace limpid::ui {

/// What of `recipe` suits `next`. The optics, PSFs and steps go only to a stack that was recorded
/// like the last, and what was measured or typed for one stack goes to none.
Recipe carriedOver(Recipe recipe, const StackInfo& last, const StackInfo& next);

/// Remembers what came from an earlier stack, so that it can be pointed out.
class KeptSettings {
 public:
  KeptSettings() = default;
  /// With `hasMicroscope`, that microscope vouches for its own part.
  KeptSettings(Recipe carried, QString from, bool hasMicroscope)
      : carried_(std::move(carried)), from_(std::move(from)), hasMicroscope_(hasMicroscope) {}

  const QString& from() const { return from_; }

  /// Such as "the PSF": those that `recipe` still has.
  QStringList namesIn(const Recipe& recipe) const;
  Recipe without(Recipe recipe) const;

 private:
  struct Part;
  std::vector<Part> partsIn(const Recipe& recipe) const;

  Recipe carried_;
  QString from_;
  bool hasMicroscope_ = false;
};

}  // namespace limpid::ui
