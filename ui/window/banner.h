#pragma once

#include <QWidget>

class QLabel;

namespace limpid::ui {

/// A message above the panes, which stays until it is dismissed and blocks nothing.
class Banner : public QWidget {
 public:
  Banner();
  void showMessage(const QString& message);

 private:
  QLabel* label_;
};

}  // namespace limpid::ui
