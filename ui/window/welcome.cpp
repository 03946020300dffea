#include "ui/window/welcome.h"

#include <QApplication>
#include <QFileInfo>
#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

#include "ui/widgets/actions.h"
#include "ui/widgets/section.h"

namespace limpid::ui {

QWidget* welcomePage(const Actions& actions, const QStringList& recentFiles,
                     const std::function<void(const QString&)>& open, QWidget* extra) {
  auto* target = new QFrame;
  target->setObjectName("drop-target");
  target->setFixedWidth(560);
  auto* layout = new QVBoxLayout(target);
  layout->setContentsMargins(40, 40, 40, 40);
  const auto add = [&](QWidget* widget) { layout->addWidget(widget, 0, Qt::AlignHCenter); };
  auto* logo = new QLabel;
  logo->setPixmap(QApplication::windowIcon().pixmap(88));
  add(logo);
  add(plainLabel(QObject::tr("Drop a stack here"), "title"));
  add(plainLabel(QObject::tr("CZI, ND2, LIF, Imaris, TIFF, OME-Zarr and more, or a folder"),
                 "muted"));
  layout->addSpacing(14);
  QPushButton* choose = actions.button("open");
  choose->setText(QObject::tr("Open a stack…"));
  choose->setProperty("primary", true);
  add(row({choose, actions.button("open-folder"), actions.button("open-sample")}));
  add(extra);
  if (!recentFiles.isEmpty()) {
    layout->addSpacing(18);
    add(plainLabel(QObject::tr("Recent"), "heading"));
  }
  for (const QString& path : recentFiles) {
    const QFileInfo file(path);
    const QString name = QFileInfo(file.path()).fileName() + " / " + file.fileName();
    QPushButton* link =
        linkButton(target->fontMetrics().elidedText(name, Qt::ElideMiddle, 440).replace('&', "&&"),
                   "recent", {});
    QObject::connect(link, &QPushButton::clicked, link, [open, path] { open(path); });
    add(link);
  }
  auto* page = new QWidget;
  (new QVBoxLayout(page))->addWidget(target, 0, Qt::AlignCenter);
  return page;
}

}  // namespace limpid::ui
