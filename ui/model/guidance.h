#pragma once

#include "ui/model/session.h"

namespace limpid::ui {

/// What the user should know about the control that `topic` stands for.
std::vector<Note> notesOn(const Session& session, Note::Topic topic);

/// The last job's first few warnings about frames, most of which the user has not looked at.
std::vector<Note> jobWarnings(const Session& session);

}  // namespace limpid::ui
