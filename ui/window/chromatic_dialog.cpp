#include "ui/window/chromatic_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QTreeWidget>
#include <QVBoxLayout>

#include "core/io/stack_file.h"
#include "core/picture/channel_colours.h"
#include "core/picture/round_number.h"
#include "core/recipe/advice/settings_text.h"
#include "core/recipe/chromatic_step.h"
#include "core/recipe/voxel_checks.h"
#include "ui/model/text.h"
#include "ui/widgets/section.h"

namespace limpid::ui {
namespace {

constexpr int kFieldSide = 300;

/// Each bead with a line for its offset, before and after the correction. Both maps stretch the
/// lines alike.
void paintOffsets(QPainter& painter, const ChromaticMeasurement& measurement, bool corrected) {
  constexpr double kLongestLine = 28;
  const StackInfo& stack = measurement.stack;
  const double pixels =
      (kFieldSide - 2 * kLongestLine) /
      std::max(stack.extent.x * sideOf(stack, 0), stack.extent.y * sideOf(stack, 1));
  double furthest = sideOf(stack, 0) / 2;
  for (const ChannelAlignment& found : measurement.channels) {
    for (const BeadPair& pair : found.pairs) {
      furthest = std::max(furthest, std::hypot(pair.residualOf({}).x, pair.residualOf({}).y));
    }
  }
  painter.fillRect(0, 0, kFieldSide, kFieldSide, Qt::black);
  const std::vector<ColourMap> maps = usualColours(stack);
  for (const ChannelAlignment& found : measurement.channels) {
    const auto [red, green, blue] = colourAt(maps[found.channel], 1);
    painter.setPen(QPen(QColor(red, green, blue).lighter(125), 1.2));
    for (const BeadPair& pair : found.pairs) {
      const QPointF at = QPointF(pair.reference.x, pair.reference.y) * pixels +
                         QPointF(kFieldSide, kFieldSide) / 2;
      const Vector3 offset = pair.residualOf(corrected ? found.offset : ChannelOffset());
      painter.drawEllipse(at, 0.8, 0.8);
      painter.drawLine(at, at + QPointF(offset.x, offset.y) * kLongestLine / furthest);
    }
  }
  const double voxels = roundNumberBelow(furthest / sideOf(stack, 0));
  const double length = voxels * sideOf(stack, 0) * kLongestLine / furthest;
  painter.setPen(Qt::white);
  painter.drawText(8, 17,
                   corrected ? QObject::tr("Residuals in XY") : QObject::tr("Offsets in XY"));
  painter.drawLine(QPointF(8, kFieldSide - 12), QPointF(8 + length, kFieldSide - 12));
  painter.drawText(QPointF(14 + length, kFieldSide - 8), QObject::tr("%1 px").arg(voxels));
}

QPixmap offsetMaps(const ChromaticMeasurement& measurement, double devicePixelRatio) {
  constexpr int kGap = 8;
  QPixmap maps(QSize(2 * kFieldSide + kGap, kFieldSide) * devicePixelRatio);
  maps.setDevicePixelRatio(devicePixelRatio);
  maps.fill(Qt::transparent);
  QPainter painter(&maps);
  painter.setRenderHint(QPainter::Antialiasing);
  paintOffsets(painter, measurement, false);
  painter.translate(kFieldSide + kGap, 0);
  paintOffsets(painter, measurement, true);
  return maps;
}

}  // namespace

ChromaticDialog::ChromaticDialog(Session& session, std::filesystem::path beads, QWidget* parent)
    : QDialog(parent),
      session_(session),
      beads_(std::move(beads)),
      onto_(new QComboBox),
      status_(plainLabel({}, "muted")),
      table_(new QTreeWidget),
      map_(new QLabel),
      notes_(new NoteList),
      keep_(new QCheckBox),
      use_(new QPushButton(tr("Use this correction"))) {
  setObjectName("chromatic-dialog");
  setWindowTitle(tr("Chromatic correction from %1").arg(pathToQt(beads_.filename())));
  setAttribute(Qt::WA_DeleteOnClose);
  onto_->setObjectName("chromatic-onto");
  onto_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  table_->setObjectName("chromatic-table");
  table_->setRootIsDecorated(false);
  table_->setFixedHeight(6 * fontMetrics().lineSpacing() + 20);
  map_->setAlignment(Qt::AlignCenter);
  map_->setMinimumSize(760, kFieldSide);
  use_->setObjectName("use-chromatic");
  use_->setProperty("primary", true);
  const Microscope* microscope = session.microscopes.chosen();
  keep_->setText(
      microscope != nullptr
          ? tr("Keep it with the microscope “%1”").arg(toQt(microscope->name).replace('&', "&&"))
          : tr("To keep it, save a microscope afterwards"));
  keep_->setChecked(microscope != nullptr);
  keep_->setEnabled(microscope != nullptr);
  auto* cancel = new QPushButton(tr("Cancel"));
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(
      row({plainLabel(tr("The channel that stays in place"), "muted"), onto_, nullptr, status_}));
  layout->addWidget(table_);
  layout->addWidget(map_);
  layout->addWidget(notes_);
  layout->addWidget(row({keep_, nullptr, cancel, use_}));

  connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
  connect(use_, &QPushButton::clicked, this, &ChromaticDialog::use);
  connect(onto_, &QComboBox::activated, this,
          [this] { measure(onto_->currentData().toLongLong()); });
  connect(&worker_, &Worker::failed, this, [this](const QString& why) {
    status_->clear();
    notes_->setNotes({{.text = why.toStdString(), .warning = true}});
  });
  measure(std::nullopt);
}

void ChromaticDialog::measure(std::optional<std::int64_t> reference) {
  use_->setEnabled(false);
  table_->clear();
  map_->clear();
  notes_->setNotes({});
  status_->setText(tr("Finding the beads…"));
  worker_.start([this, reference, path = beads_,
                 usual = trustedVoxelSize(session_)](const Worker::Task& task) {
    const std::unique_ptr<Source> beads = openVolume(path);
    const bool isCalibrated = beads->info().voxelSize.x && !hasPlaceholderPixels(beads->info());
    const Recipe sized{.voxelSize = isCalibrated ? VoxelSize() : usual};
    requireVoxelsForLengths(beads->info(), sized);
    ChromaticMeasurement measurement =
        measureChromatic(*beads, sized.voxelSize, reference, task.observer());
    if (!isCalibrated) {
      measurement.warnings.push_back(
          {.text = "The beads' file states no voxel size, so that of the open stack is taken.",
           .warning = true});
    }
    task.send([this, measurement] { showMeasurement(measurement); });
  });
}

void ChromaticDialog::showMeasurement(const ChromaticMeasurement& measurement) {
  measurement_ = measurement;
  onto_->clear();
  for (const ChannelAlignment& found : measurement.channels) {
    onto_->addItem(toQt(nameOfChannel(measurement.stack, found.channel)), qlonglong{found.channel});
  }
  onto_->setCurrentIndex(onto_->findData(qlonglong{measurement.reference}));
  for (bool first = true; const std::vector<std::string>& row : tableOf(measurement)) {
    QStringList cells;
    for (const std::string& cell : row) {
      cells << toQt(cell).replace("(um)", QStringLiteral(u"(µm)"));
    }
    std::exchange(first, false) ? table_->setHeaderLabels(cells)
                                : table_->addTopLevelItem(new QTreeWidgetItem(cells));
  }
  table_->header()->resizeSections(QHeaderView::ResizeToContents);
  map_->setPixmap(offsetMaps(measurement, devicePixelRatio()));
  notes_->setNotes(measurement.warnings);
  status_->clear();
  use_->setEnabled(true);
}

void ChromaticDialog::use() {
  if (measurement_ && keep_->isChecked() && session_.microscopes.chosen() != nullptr) {
    session_.microscopes.keepCorrection(*measurement_);
  } else if (measurement_) {
    session_.recipe.edit(
        [&](Recipe& recipe) { setChromatic(recipe, correctionOf(*measurement_)); });
  }
  accept();
}

}  // namespace limpid::ui
