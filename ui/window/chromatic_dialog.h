#pragma once

#include <QDialog>
#include <filesystem>
#include <optional>

#include "core/psf/chromatic/chromatic.h"
#include "ui/model/session.h"
#include "ui/work/worker.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QTreeWidget;

namespace limpid::ui {

class NoteList;

/// Measures a bead slide, shows the offsets and their residuals, and puts the correction to use.
class ChromaticDialog : public QDialog {
 public:
  ChromaticDialog(Session& session, std::filesystem::path beads, QWidget* parent);

 private:
  void measure(std::optional<std::int64_t> reference);
  void showMeasurement(const ChromaticMeasurement& measurement);
  void use();

  Session& session_;
  std::filesystem::path beads_;
  std::optional<ChromaticMeasurement> measurement_;
  QComboBox* onto_;
  QLabel* status_;
  QTreeWidget* table_;
  QLabel* map_;
  NoteList* notes_;
  QCheckBox* keep_;
  QPushButton* use_;
  Worker worker_;
};

}  // namespace limpid::ui
