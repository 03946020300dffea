#pragma once

#include <QSplitter>
#include <map>

#include "ui/model/guidance.h"
#include "ui/window/command_table.h"

class QTabWidget;

namespace limpid::ui {

class Actions;
class NotesPanel;
class Section;
class Settings;

/// The arrangement of the panes and panels around an open stack. The report and the queue take the
/// place of both columns of settings and of the tabs below the panes, so that the pictures stay
/// large.
class Workbench : public QSplitter {
 public:
  Workbench(const CommandTargets& targets, Settings& settings, const Actions& actions);

  /// By the name of its page.
  void showTab(const QString& name);
  void showControl(const QString& name);

  /// The manual's page for the panel in use.
  QString manualPage() const;

  void restoreLayout(const Settings& settings);
  void saveLayout(Settings& settings);

 private:
  QWidget* stackColumn(const Actions& actions);
  QWidget* settingsColumn(const Actions& actions);
  /// Gives `panel` its page of the manual, and the mark for notes on `topics`.
  QWidget* registered(QWidget* panel, const char* page,
                      std::initializer_list<Note::Topic> topics = {});
  void arrange();
  void showAdvice();

  const CommandTargets& targets_;
  std::map<Note::Topic, Section*> sections_;
  std::vector<Advice> advice_;
  NotesPanel* notes_;
  QSplitter* middle_;
  QTabWidget* tabs_;
  QTabWidget* pages_;
  QList<int> usualWidths_;
};

}  // namespace limpid::ui
