#pragma once

#include <QDialog>

#include "core/picture/figure_files.h"
#include "ui/model/session.h"
#include "ui/work/worker.h"

class QCheckBox;
class QComboBox;
class QLabel;

namespace limpid::ui {

class NoteList;
class NumberField;

/// Sets up a figure of the stack as the panes show it, with a preview.
class FigureDialog : public QDialog {
 public:
  /// `inView` is the part that the panes are zoomed to.
  FigureDialog(const Session& session, const Box& inView, QWidget* parent);

  std::vector<FigureSide> sides() const;
  FigureSettings settings() const;
  Through through() const;

 private:
  QComboBox* choiceBox(const char* name, const QStringList& options) const;
  QWidget* channelBoxes();
  void layOut();
  void refresh();

  const Session& session_;
  Box inView_;
  int width_ = FigureSettings().width;
  std::optional<double> scaleBar_;
  QComboBox* show_;
  QComboBox* view_;
  QComboBox* depth_;
  QComboBox* area_;
  QComboBox* through_;
  NumberField* widthField_;
  NumberField* scaleBarField_;
  std::vector<QCheckBox*> channels_;
  QLabel* preview_;
  QLabel* size_;
  NoteList* notes_;
  QPushButton* save_;
  Worker worker_;
};

}  // namespace limpid::ui
