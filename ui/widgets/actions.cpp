#include "ui/widgets/actions.h"

#include <QAction>
#include <QApplication>
#include <QMenuBar>
#include <QPushButton>
#include <QStatusTipEvent>
#include <utility>

#include "ui/widgets/number_inputs.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {

Actions::Actions(std::vector<Menu> menus, QMenuBar& bar)
    : QObject(bar.window()), menus_(std::move(menus)) {
  for (const Menu& entry : menus_) {
    QMenu* menu = bar.addMenu(entry.title);
    for (const std::vector<Command>& group : entry.groups) {
      menu->addSeparator();
      for (const Command& command : group) {
        menu->addAction(add(command));
      }
    }
  }
  refreshIcons();
}

QAction* Actions::add(const Command& command) {
  auto* action = new QAction(command.text, this);
  action->setObjectName(command.id);
  action->setCheckable(static_cast<bool>(command.checked));
  action->setIconVisibleInMenu(false);
  action->setIconText(command.shortText);
  action->setToolTip(command.tip);
  if (!command.keys.isEmpty()) {
    action->setShortcuts(QKeySequence::listFromString(command.keys));
    action->setToolTip(command.tip + "  (" + action->shortcut().toString() + ")");
  }
  if (command.onlyWithin != nullptr) {
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    command.onlyWithin->addAction(action);
  }
  connect(action, &QAction::triggered, this, [this, &command] {
    // A shortcut leaves the focus where it is, so a value may still be half entered.
    if (auto* field = dynamic_cast<TextField*>(QApplication::focusWidget())) {
      emit field->editingFinished();
    }
    if (!command.enabled || command.enabled()) {
      command.run();
    } else {
      QStatusTipEvent tip(tr("What you typed is being applied. Try again in a moment."));
      QApplication::sendEvent(parent(), &tip);
    }
    refresh();
  });
  actions_.emplace_back(action, &command);
  return action;
}

QAction* Actions::operator[](const QString& id) const {
  return findChild<QAction*>(id);
}

QPushButton* Actions::button(const QString& id) const {
  QAction* action = (*this)[id];
  auto* button = new QPushButton(action->iconText());
  button->setObjectName(id);
  button->setToolTip(action->toolTip());
  button->setEnabled(action->isEnabled());
  connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
  connect(button, &QPushButton::clicked, action, &QAction::trigger);
  return button;
}

void Actions::refresh() {
  for (const auto& [action, command] : actions_) {
    action->setEnabled(!command->enabled || command->enabled());
    action->setChecked(command->checked && command->checked());
  }
}

void Actions::refreshIcons() {
  for (const auto& [action, command] : actions_) {
    if (!command->icon.isEmpty()) {
      action->setIcon(themedIcon(command->icon));
    }
  }
}

}  // namespace limpid::ui
