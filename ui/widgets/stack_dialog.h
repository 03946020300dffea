#pragma once

#include <QFileDialog>

namespace limpid::ui {

/// A file dialog in which a Zarr store, though a folder, is chosen as a file is. To save, that
/// holds only if a filter offers stores, and replacing one is asked about first.
class StackDialog : public QFileDialog {
 public:
  StackDialog(QWidget* parent, const QString& title, const QString& folder, const QString& filter);

  /// Once it has been accepted.
  QString chosen() const;

 protected:
  void accept() override;

 private:
  bool takeStore(const QString& path);
  void askToReplace(const QString& store);
  void finishWith(const QString& store);

  QString store_;
};

}  // namespace limpid::ui
