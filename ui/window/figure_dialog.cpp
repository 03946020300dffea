#include "ui/window/figure_dialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

#include "core/recipe/advice/settings_text.h"
#include "ui/model/scene.h"
#include "ui/model/text.h"
#include "ui/widgets/number_inputs.h"
#include "ui/widgets/section.h"
#include "ui/widgets/thumbnail.h"

namespace limpid::ui {
namespace {

constexpr QSize kPreviewSize(640, 480);
constexpr parameters::Number kFigureWidth{
    {"figure-width", "Of the whole picture, in pixels."}, kNarrowestFigure, kLongestFigureSide};
constexpr parameters::Number kScaleBar{{"scale-bar", "Its length in micrometres, or 0 for none."},
                                       0,
                                       kLongestScaleBar,
                                       " µm",
                                       kShortestScaleBar};

enum ShownSides { OnlyRaw, OnlyResult, BothSides };

}  // namespace

FigureDialog::FigureDialog(const Session& session, const Box& inView, QWidget* parent)
    : QDialog(parent),
      session_(session),
      inView_(inView),
      show_(choiceBox("figure-show",
                      session.resultIsCurrent()
                          ? QStringList{tr("Raw"), tr("Result"), tr("Raw and result")}
                          : QStringList{session.lacksRaw() ? tr("Result") : tr("Raw")})),
      view_(choiceBox("figure-view", {"YZ", "XZ", "XY", tr("Orthogonal views")})),
      depth_(choiceBox("figure-depth", {tr("Slice at the crosshair"), tr("Maximum projection")})),
      area_(choiceBox("figure-area", {tr("Whole stack"), tr("The part in view")})),
      through_(choiceBox("figure-through",
                         {tr("One picture"), tr("One for each Z"), tr("One for each time point")})),
      widthField_(new NumberField(kFigureWidth, true)),
      scaleBarField_(new NumberField(kScaleBar)),
      preview_(new QLabel),
      size_(wrappingLabel({}, "muted")),
      notes_(new NoteList),
      save_(new QPushButton(tr("Save…"))) {
  setObjectName("figure-dialog");
  setWindowTitle(tr("Export a figure"));
  const ViewMode mode = session.comparison.mode();
  show_->setCurrentIndex(show_->count() == 1 || mode == ViewMode::Raw ? OnlyRaw
                         : mode == ViewMode::Result                   ? OnlyResult
                                                                      : BothSides);
  view_->setCurrentIndex(static_cast<int>(FigureView::Xy));
  depth_->setCurrentIndex(session.comparison.projects() ? 1 : 0);
  scaleBarField_->setPlaceholderText(tr("auto"));
  layOut();

  connect(widthField_, &NumberField::entered, this, [this](double pixels) {
    width_ = static_cast<int>(pixels);
    refresh();
  });
  const auto setScaleBar = [this](std::optional<double> length) {
    scaleBar_ = length;
    refresh();
  };
  connect(scaleBarField_, &NumberField::entered, this, setScaleBar);
  connect(scaleBarField_, &NumberField::emptied, this, [=] { setScaleBar(std::nullopt); });
  connect(&worker_, &Worker::failed, this, [this](const QString& why) {
    preview_->clear();
    size_->clear();
    notes_->setNotes({{.text = why.toStdString(), .warning = true}});
    save_->setEnabled(false);
  });
  refresh();
}

QComboBox* FigureDialog::choiceBox(const char* name, const QStringList& options) const {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->addItems(options);
  connect(box, &QComboBox::activated, this, &FigureDialog::refresh);
  return box;
}

/// Only a channel that has been on show has its contrast.
QWidget* FigureDialog::channelBoxes() {
  QWidget* boxes = stacked({});
  for (const Frame frame : session_.position.visibleFrames()) {
    auto* box = channels_.emplace_back(new QCheckBox(
        toQt(nameOfChannel(session_.shownStack(), frame.channel)).replace('&', "&&")));
    box->setObjectName(QString("figure-channel-%1").arg(frame.channel + 1));
    box->setChecked(true);
    box->setVisible(session_.shownStack().channels > 1);
    connect(box, &QCheckBox::clicked, this, &FigureDialog::refresh);
    boxes->layout()->addWidget(box);
  }
  return boxes;
}

void FigureDialog::layOut() {
  preview_->setObjectName("figure-preview");
  preview_->setFixedSize(kPreviewSize);
  preview_->setAlignment(Qt::AlignCenter);
  size_->setObjectName("figure-size");
  save_->setObjectName("save-figure");
  save_->setProperty("primary", true);
  save_->setAutoDefault(false);
  auto* close = new QPushButton(tr("Close"));
  close->setAutoDefault(false);
  connect(save_, &QPushButton::clicked, this, &QDialog::accept);
  connect(close, &QPushButton::clicked, this, &QDialog::reject);
  const QString hint = show_->count() > 1 || session_.lacksRaw()
                           ? tr("Colours and contrast are those of the panes.")
                           : tr("Colours and contrast are those of the panes. For the "
                                "result, press Deconvolve first.");
  QWidget* controls =
      stacked({labelledRow(tr("Show"), {show_}), labelledRow(tr("View"), {view_}),
               labelledRow(tr("Depth"), {depth_}), labelledRow(tr("Area"), {area_}),
               labelledRow(tr("Series"), {through_}),
               labelledRow(tr("Width"), {widthField_, plainLabel("px", "muted")}),
               labelledRow(tr("Scale bar"), {scaleBarField_, plainLabel("µm", "muted")}),
               channelBoxes(), wrappingLabel(hint, "note"), notes_});
  controls->setFixedWidth(290);
  auto* rows = static_cast<QBoxLayout*>(controls->layout());
  rows->addStretch(1);
  rows->addWidget(size_);
  rows->addWidget(row({nullptr, close, save_}));
  auto* layout = new QHBoxLayout(this);
  layout->addWidget(preview_);
  layout->addWidget(controls);
}

std::vector<FigureSide> FigureDialog::sides() const {
  const std::vector<Frame> frames = session_.position.visibleFrames();
  const auto sideOf = [&](const FrameStore& store, Side side) {
    FigureSide made{store.source()};
    for (std::size_t index = 0; index < frames.size(); ++index) {
      if (channels_.at(index)->isChecked()) {
        made.channels.push_back(
            {frames[index].channel, session_.contrast.tone(side, frames[index].channel)});
      }
    }
    return made;
  };
  std::vector<FigureSide> sides;
  if (show_->currentIndex() != OnlyResult) {
    sides.push_back(sideOf(session_.raw, Side::Raw));
  }
  if (show_->currentIndex() != OnlyRaw) {
    sides.push_back(sideOf(session_.result.frames(), Side::Result));
  }
  return sides;
}

FigureSettings FigureDialog::settings() const {
  const Box region = area_->currentIndex() == 1 && !inView_.empty()
                         ? inView_
                         : wholeBox(session_.shownStack().extent);
  return {static_cast<FigureView>(view_->currentIndex()),
          depth_->currentIndex() == 1,
          nearestIn(region, session_.position.crosshair()),
          session_.position.frame().time,
          region,
          trustedVoxelSize(session_),
          width_,
          scaleBar_};
}

Through FigureDialog::through() const {
  return static_cast<Through>(through_->currentIndex());
}

void FigureDialog::refresh() {
  widthField_->showValue(width_);
  scaleBarField_->showValue(scaleBar_);
  notes_->setNotes(notesOnFigure(settings()));
  size_->setText(tr("Drawing…"));
  save_->setEnabled(true);
  worker_.start([this, sides = sides(), settings = settings(), through = through(),
                 ratio = devicePixelRatio()](const Worker::Task& task) {
    requireSeries(settings, through);
    const QImage figure = toQImage(drawFigure(sides, settings, task.stop()));
    task.send([this, ratio, size = figure.size(),
               small = figure.scaled(kPreviewSize * ratio, Qt::KeepAspectRatio,
                                     Qt::SmoothTransformation)] {
      QPixmap pixmap = QPixmap::fromImage(small);
      pixmap.setDevicePixelRatio(ratio);
      preview_->setPixmap(pixmap);
      size_->setText(tr("%1 × %2 pixels, or %3 mm wide at 300 dpi")
                         .arg(size.width())
                         .arg(size.height())
                         .arg(qRound(size.width() * 25.4 / 300)));
    });
  });
}

}  // namespace limpid::ui
