#pragma once

#include <QSplitter>

class QTabWidget;

namespace limpid::ui {

class Actions;
class Session;
class Settings;

/// The arrangement of the panes and panels around an open stack.
class Workbench : public QSplitter {
 public:
  Workbench(Session& session, Settings& settings, const Actions& actions, QWidget* panes);

  void showTab(const QString& name);

  void restoreLayout(const Settings& settings);
  void saveLayout(Settings& settings) const;

 private:
  QSplitter* middle_;
  QTabWidget* tabs_;
};

}  // namespace limpid::ui
