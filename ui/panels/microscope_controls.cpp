#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QPushButton>

#include "ui/model/session.h"
#include "ui/model/text.h"
#include "ui/panels/panels.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/section.h"

namespace limpid::ui {
namespace {

QComboBox* microscopeBox(Session& session) {
  MicroscopeModel& microscopes = session.microscopes;
  auto* box = new QComboBox;
  box->setObjectName("microscope");
  box->setAccessibleName(QObject::tr("Microscope"));
  box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setToolTip(
      QObject::tr("A saved microscope fills in the optics, voxel size, camera, PSFs and chromatic "
                  "correction."));
  QObject::connect(box, &QComboBox::activated, box, [&microscopes](int index) {
    microscopes.choose(index > 0 && index <= std::ssize(microscopes.all())
                           ? &microscopes.all()[index - 1]
                           : nullptr);
  });
  observe(session, box, [box, &microscopes, shown = QStringList()]() mutable {
    const Microscope* chosen = microscopes.chosen();
    QStringList names{QObject::tr("None")};
    for (const Microscope& each : microscopes.all()) {
      names << (&each == chosen && microscopes.isChanged() ? QObject::tr("Changed: ") : QString()) +
                   toQt(each.name);
    }
    if (std::exchange(shown, names) != names) {
      box->clear();
      box->addItems(names);
    }
    box->setCurrentIndex(chosen != nullptr ? static_cast<int>(chosen - microscopes.all().data()) + 1
                                           : 0);
  });
  return box;
}

}  // namespace

QWidget* microscopeControls(Session& session, const Actions& actions) {
  auto* more = new QPushButton("…");
  more->setObjectName("microscope-menu");
  more->setProperty("small", true);
  more->setAccessibleName(QObject::tr("Save or share microscopes"));
  more->setToolTip(more->accessibleName());
  more->setMenu(new QMenu(more));
  more->menu()->addActions({actions["save-microscope"], actions["measure-chromatic"],
                            actions["import-microscope"], actions["export-microscope"],
                            actions["remove-microscope"]});

  QLabel* match = wrappingLabel();
  auto* use = new QPushButton(QObject::tr("Use it"));
  use->setObjectName("use-microscope");
  use->setProperty("small", true);
  use->setProperty("primary", true);
  match->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  QWidget* offer = row({match, use});
  QObject::connect(use, &QPushButton::clicked, use, [&session] {
    if (const Microscope* offered = session.microscopes.offered()) {
      session.microscopes.choose(offered);
    }
  });
  QWidget* controls =
      stacked({labelledRow(QObject::tr("Microscope"), {microscopeBox(session), more}), offer});
  observe(session, offer, [=, &session] {
    const Microscope* offered = session.isReviewing() ? nullptr : session.microscopes.offered();
    offer->setVisible(offered != nullptr);
    match->setText(offered != nullptr
                       ? QObject::tr("This file matches “%1”.").arg(toQt(offered->name))
                       : QString());
  });
  return controls;
}

}  // namespace limpid::ui
