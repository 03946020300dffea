#include "ui/window/microscope_commands.h"

#include <QAbstractButton>
#include <QInputDialog>
#include <QMessageBox>

#include "ui/model/session.h"
#include "ui/model/text.h"
#include "ui/window/chromatic_dialog.h"
#include "ui/window/file_commands.h"

namespace limpid::ui {
namespace {

void askBefore(const QString& question, const QString& verb, QWidget& window,
               const std::function<void()>& proceed) {
  auto* box = new QMessageBox(QMessageBox::NoIcon, "Limpid", question,
                              QMessageBox::Yes | QMessageBox::Cancel, &window);
  box->setTextFormat(Qt::PlainText);
  box->button(QMessageBox::Yes)->setText(verb);
  box->setDefaultButton(QMessageBox::Cancel);
  box->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(box, &QDialog::finished, box, [proceed](int answer) {
    if (answer == QMessageBox::Yes) {
      proceed();
    }
  });
  box->open();
}

void askToSaveMicroscope(const CommandTargets& t) {
  MicroscopeModel& microscopes = t.session.microscopes;
  auto* dialog = new QInputDialog(&t.window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(QObject::tr("Save the microscope"));
  dialog->setLabelText(
      QObject::tr("Its name, such as “Axio 63x oil”. It keeps the optics, voxel size, "
                  "camera,\nPSFs, deskewing and chromatic correction, and nothing of the sample."));
  dialog->setTextValue(microscopes.chosen() != nullptr ? toQt(microscopes.chosen()->name)
                                                       : QString());
  dialog->setOkButtonText(QObject::tr("Save"));
  QObject::connect(
      dialog, &QInputDialog::textValueSelected, dialog, [&t, &microscopes](const QString& typed) {
        const std::string name = typed.trimmed().toStdString();
        const auto save = [&microscopes, name] { microscopes.saveAs(name); };
        isMicroscopeSaved(name)
            ? askBefore(
                  QObject::tr("The microscope “%1” exists. The present settings take the place of "
                              "all of its own, its PSFs and chromatic correction too.")
                      .arg(toQt(name)),
                  QObject::tr("Replace"), t.window, save)
            : save();
      });
  dialog->open();
}

}  // namespace

Menu microscopeMenu(const CommandTargets& t) {
  MicroscopeModel& microscopes = t.session.microscopes;
  const auto hasStack = [&t] { return t.session.hasStack(); };
  const auto hasChosen = [&microscopes] { return microscopes.chosen() != nullptr; };
  const QString filter = QObject::tr("Microscopes (*.json)");
  return {
      QObject::tr("&Microscope"),
      {{{.id = "save-microscope",
         .text = QObject::tr("&Save Microscope…"),
         .tip = QObject::tr("Keep the optics, PSFs and corrections under a name"),
         .run = [&t] { askToSaveMicroscope(t); },
         .enabled = hasStack},
        {.id = "measure-chromatic",
         .text = QObject::tr("&Chromatic Correction from Beads…"),
         .tip = QObject::tr("Measure how the channels lie, on a multicolour bead slide"),
         .run =
             [&t] {
               t.files.askForStack(QObject::tr("Choose a stack of multicolour beads"),
                                   [&t](const auto& beads) {
                                     (new ChromaticDialog(t.session, beads, &t.window))->open();
                                   });
             },
         .enabled = hasStack}},
       {{.id = "import-microscope",
         .text = QObject::tr("&Import…"),
         .tip = QObject::tr("Add a microscope from its file"),
         .run =
             [&, filter] {
               t.files.askToOpen(QObject::tr("Import a microscope"), filter,
                                 [&](const auto& file) { microscopes.importFile(file); });
             }},
        {.id = "export-microscope",
         .text = QObject::tr("&Export…"),
         .tip = QObject::tr("Write the chosen microscope, with its PSFs, as one file"),
         .run = [&] { t.files.exportMicroscope(*microscopes.chosen()); },
         .enabled = hasChosen},
        {.id = "remove-microscope",
         .text = QObject::tr("&Remove…"),
         .tip = QObject::tr("Forget the chosen microscope"),
         .run =
             [&] {
               askBefore(
                   QObject::tr("Forget the microscope “%1”?").arg(toQt(microscopes.chosen()->name)),
                   QObject::tr("Remove"), t.window, [&] { microscopes.removeChosen(); });
             },
         .enabled = hasChosen}}}};
}

}  // namespace limpid::ui
