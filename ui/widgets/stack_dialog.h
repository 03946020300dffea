#pragma once

#include <QFileDialog>

namespace limpid::ui {

/// A file dialog in which a Zarr store, though a folder, is chosen as a file is.
class StackDialog : public QFileDialog {
 public:
  StackDialog(QWidget* parent, const QString& title, const QString& folder, const QString& filter);

  /// Once it has been accepted.
  QString chosen() const;

 protected:
  void accept() override;

 private:
  bool takeStore(const QString& path);

  QString store_;
};

}  // namespace limpid::ui
