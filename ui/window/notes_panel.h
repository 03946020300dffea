#pragma once

#include <QWidget>
#include <vector>

#include "ui/model/guidance.h"
#include "ui/window/command_table.h"

namespace limpid::ui {

/// The one list of notes, each a sentence with the button for its remedy.
class NotesPanel : public QWidget {
 public:
  explicit NotesPanel(const CommandTargets& targets);

  void setAdvice(const std::vector<Advice>& all);

 private:
  QWidget* lineFor(const Advice& advice) const;

  const CommandTargets& targets_;
  QWidget* lines_;
};

}  // namespace limpid::ui
