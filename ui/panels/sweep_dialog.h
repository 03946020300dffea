#pragma once

#include <QDialog>

#include "ui/model/scene.h"

class QComboBox;
class QLabel;
class QToolButton;

namespace limpid::ui {

/// A contact sheet of the preview box over two parameters. A click adopts a cell's settings.
class SweepDialog : public QDialog {
 public:
  SweepDialog(Session& session, QWidget* parent);

 private:
  void restart();
  void layOutSheet(const SweepAxis& across, const SweepAxis& down);
  void refresh();
  void adopt(std::size_t index);

  Session& session_;
  std::vector<SweepAxis> axes_;
  Box region_;
  Index3 crosshair_;
  QComboBox* across_;
  QComboBox* down_;
  QComboBox* plane_;
  QLabel* status_;
  QWidget* sheet_ = nullptr;
  std::vector<QToolButton*> cells_;
};

}  // namespace limpid::ui
