#pragma once

#include <QString>
#include <vector>

#include "ui/model/session.h"

namespace limpid::ui {

/// One line of the list of notes.
struct Advice {
  enum class Gravity { StopsTheJob, MayMislead, Informs };

  Gravity gravity = Gravity::Informs;
  Note::Topic topic = Note::Topic::Stack;
  QString headline;
  QString detail;
  QString setting;  ///< The key of the one that remedies it, if any.

  bool operator==(const Advice&) const = default;
};

// Keys for what is no setting of a recipe.
inline constexpr const char* kKeptSettingsKey = "kept-settings";
inline constexpr const char* kRawStackKey = "raw-stack";

/// All that the user should know of the stack, the settings and the last job: each once, the worst
/// first.
std::vector<Advice> adviceOn(const Session& session);

/// "NA", "the emission of channels 2, 3": what a model still needs.
QStringList missingForModel(const Session& session);

}  // namespace limpid::ui
