#pragma once

#include <QObject>
#include <QString>
#include <functional>
#include <vector>

class QAction;
class QMenuBar;
class QPushButton;

namespace limpid::ui {

/// One thing that the user can ask for. Menus, shortcuts, buttons and help are all made from these.
struct Command {
  QString id;
  QString text;
  QString keys;  ///< Shortcuts, separated by "; ".
  QString tip;
  std::function<void()> run;
  std::function<bool()> enabled;  ///< Always, if empty.
  std::function<bool()> checked;  ///< Not checkable, if empty.
  QString icon;
  QString shortText;              ///< For buttons, if `text` is too long.
  QWidget* onlyWithin = nullptr;  ///< For keys that mean something else to other widgets.
};

struct Menu {
  QString title;
  std::vector<std::vector<Command>> groups;
};

class Actions : public QObject {
 public:
  Actions(std::vector<Menu> menus, QMenuBar& bar);

  const std::vector<Menu>& menus() const { return menus_; }
  QAction* operator[](const QString& id) const;
  QPushButton* button(const QString& id) const;

  void refresh();
  void refreshIcons();

 private:
  QAction* add(const Command& command);

  std::vector<Menu> menus_;
  std::vector<std::pair<QAction*, const Command*>> actions_;
};

}  // namespace limpid::ui
