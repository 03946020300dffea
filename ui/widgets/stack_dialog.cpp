#include "ui/widgets/stack_dialog.h"

#include <QMessageBox>

#include "core/io/stack_file.h"
#include "ui/model/text.h"

namespace limpid::ui {

StackDialog::StackDialog(QWidget* parent, const QString& title, const QString& folder,
                         const QString& filter)
    : QFileDialog(parent, title, folder, filter) {
  connect(this, &QFileDialog::directoryEntered, this, &StackDialog::takeStore);
}

QString StackDialog::chosen() const {
  return store_.isEmpty() ? selectedFiles().value(0) : store_;
}

void StackDialog::accept() {
  if (store_.isEmpty() && !takeStore(selectedFiles().value(0))) {
    QFileDialog::accept();
  }
}

bool StackDialog::takeStore(const QString& path) {
  const bool saving = acceptMode() == AcceptSave;
  const bool offersStores = !saving || !nameFilters().filter(".zarr").isEmpty();
  if (!offersStores || !isZarrName(qtToPath(path)) || !QFileInfo(path).isDir()) {
    return false;
  }
  if (saving && !testOption(DontConfirmOverwrite)) {
    askToReplace(QDir::cleanPath(path));
  } else {
    finishWith(QDir::cleanPath(path));
  }
  return true;
}

void StackDialog::askToReplace(const QString& store) {
  const QFileInfo info(store);
  setDirectory(info.absolutePath());  // A double click has entered it.
  auto* box =
      new QMessageBox(QMessageBox::Warning, windowTitle(),
                      tr("%1 already exists.\nDo you want to replace it?").arg(info.fileName()),
                      QMessageBox::Yes | QMessageBox::No, this);
  box->setTextFormat(Qt::PlainText);
  box->setDefaultButton(QMessageBox::No);
  box->setAttribute(Qt::WA_DeleteOnClose);
  connect(box, &QDialog::finished, this, [this, store](int answer) {
    if (answer == QMessageBox::Yes) {
      finishWith(store);
    }
  });
  box->open();
}

// The system's own dialogs may report a store both as entered and as accepted.
void StackDialog::finishWith(const QString& store) {
  if (store_.isEmpty()) {
    store_ = store;
    done(Accepted);
  }
}

}  // namespace limpid::ui
