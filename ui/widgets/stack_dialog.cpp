#include "ui/widgets/stack_dialog.h"

#include "core/io/stack_file.h"
#include "ui/model/model.h"

namespace limpid::ui {

StackDialog::StackDialog(QWidget* parent, const QString& title, const QString& folder,
                         const QString& filter)
    : QFileDialog(parent, title, folder, filter) {
  connect(this, &QFileDialog::directoryEntered, this, &StackDialog::takeStore);
}

QString StackDialog::chosen() const {
  return store_.isEmpty() ? selectedFiles().front() : store_;
}

void StackDialog::accept() {
  if (!takeStore(selectedFiles().value(0))) {
    QFileDialog::accept();
  }
}

bool StackDialog::takeStore(const QString& path) {
  if (!store_.isEmpty() || !isZarrName(qtToPath(path)) || !QFileInfo(path).isDir()) {
    return !store_.isEmpty();
  }
  store_ = path;
  done(Accepted);
  return true;
}

}  // namespace limpid::ui
