#include "ui/window/help.h"

#include <QCoreApplication>
#include <QDialog>
#include <QMessageBox>
#include <QTextBrowser>
#include <QVBoxLayout>

#include "core/io/acquisition_text.h"
#include "ui/model/session.h"

namespace limpid::ui {
namespace {

using Rows = std::vector<std::pair<QString, QString>>;

QString table(const QString& title, const Rows& rows) {
  QString html = "<h3>" + title.toHtmlEscaped() + "</h3><table cellpadding=2>";
  for (const auto& [name, text] : rows) {
    html += "<tr><td width=190><b>" + name.toHtmlEscaped() + "</b></td><td>" +
            text.toHtmlEscaped() + "</td></tr>";
  }
  return html + "</table>";
}

void showPage(const QString& title, const QString& html, QWidget& window) {
  auto* dialog = new QDialog(&window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(title);
  auto* page = new QTextBrowser;
  page->setFrameShape(QFrame::NoFrame);
  page->document()->setDocumentMargin(16);
  page->setHtml(html);
  auto* layout = new QVBoxLayout(dialog);
  layout->setContentsMargins({});
  layout->addWidget(page);
  dialog->resize(660, 560);
  dialog->show();
}

}  // namespace

void showKeysAndMouse(const std::vector<Menu>& menus, QWidget& window) {
  QString html = table(
      QObject::tr("In the panes"),
      {{QObject::tr("Click or drag"), QObject::tr("Move the crosshair; in 3D, turn the stack")},
       {QObject::tr("Wheel"), QObject::tr("Step through slices")},
       {QObject::tr("Ctrl or Shift + wheel"), QObject::tr("Zoom at the pointer")},
       {QObject::tr("Space + drag, middle drag"), QObject::tr("Pan")},
       {QObject::tr("Drag the box's edge"), QObject::tr("Move the preview; a corner resizes it")},
       {QObject::tr("Ctrl + drag"), QObject::tr("Draw the profile's line")},
       {QObject::tr("Double click"),
        QObject::tr("Fill the window with the pane; again, or Esc, goes back")},
       {QObject::tr("Hold R"), QObject::tr("Show the raw data")}});
  for (const Menu& menu : menus) {
    Rows rows;
    for (const std::vector<Command>& group : menu.groups) {
      for (const Command& command : group) {
        if (!command.keys.isEmpty()) {
          rows.emplace_back(QString(command.keys).replace("; ", "  or  "), command.tip);
        }
      }
    }
    html += table(QString(menu.title).remove('&'), rows);
  }
  showPage(QObject::tr("Keys and mouse"), html, window);
}

void showStackInformation(const Session& session, QWidget& window) {
  const StackInfo& stack = session.stack();
  Rows rows{{QObject::tr("Folder"), pathToQt(session.stackPath().parent_path())}};
  for (const auto& [name, value] : describeStack(stack, contentsOf(*session.file()))) {
    rows.emplace_back(toQt(name), toQt(value));
  }
  for (const Note& note : stack.notes) {
    rows.emplace_back(QObject::tr("Note"), toQt(note.text));
  }
  QString html = table(pathToQt(session.stackPath().filename()), rows);
  if (!stack.provenance.empty()) {
    html += "<h3>" + QObject::tr("Made by Limpid") + "</h3><pre style='white-space: pre-wrap'>" +
            toQt(stack.provenance).toHtmlEscaped() + "</pre>";
  }
  showPage(QObject::tr("Stack information"), html, window);
}

void showAbout(QWidget& window) {
  QMessageBox::about(&window, QObject::tr("About Limpid"),
                     QObject::tr("<h2>Limpid %1</h2><p>Deconvolution of 3D fluorescence microscope "
                                 "stacks.</p><p>Built with Qt, VTK, cuFFT and libtiff.</p>")
                         .arg(QCoreApplication::applicationVersion()));
}

}  // namespace limpid::ui
