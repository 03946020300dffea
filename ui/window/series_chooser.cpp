#include "ui/window/series_chooser.h"

#include <QDialogButtonBox>
#include <QListWidget>
#include <QPainter>
#include <QPushButton>
#include <QVBoxLayout>

#include "core/base/errors.h"
#include "core/io/stack_file.h"
#include "ui/model/text.h"
#include "ui/picture/series_picture.h"
#include "ui/widgets/section.h"
#include "ui/widgets/thumbnail.h"

namespace limpid::ui {
namespace {

constexpr int kPictureSide = 88;

QString describeSeries(const StackInfo& info) {
  QStringList parts{withTimesSigns(formatExtent(info.extent)),
                    toQt(counted(info.channels, "channel"))};
  if (info.timePoints > 1) {
    parts << toQt(counted(info.timePoints, "time point"));
  }
  parts << toQt(formatBytes(info.frameBytes() * info.frameCount()));
  if (std::ranges::any_of(info.channelInfo, &ChannelInfo::deconvolved)) {
    parts << QObject::tr("deconvolved already");
  }
  return parts.join(" · ");
}

/// In the middle of a square, so that all rows line up. It keeps its colours when it is selected.
QIcon squareIcon(const QImage& picture) {
  QPixmap square(2 * kPictureSide, 2 * kPictureSide);
  square.fill(Qt::black);
  if (!picture.isNull()) {
    QRect place({}, picture.size().scaled(square.size(), Qt::KeepAspectRatio).expandedTo({2, 2}));
    place.moveCenter(square.rect().center());
    QPainter(&square).drawImage(
        place, picture.scaled(place.size(), Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
  }
  QIcon icon(square);
  icon.addPixmap(square, QIcon::Selected);
  return icon;
}

}  // namespace

SeriesChooser::SeriesChooser(std::filesystem::path path, Reading reading, const Contents& contents,
                             QWidget* parent)
    : QDialog(parent),
      path_(std::move(path)),
      reading_(std::move(reading)),
      list_(new QListWidget),
      seeksVolume_(!reading_.series) {
  setObjectName("series-chooser");
  setWindowTitle(tr("Series in %1").arg(pathToQt(path_.filename())));
  setAttribute(Qt::WA_DeleteOnClose);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* open = buttons->addButton(tr("Open"), QDialogButtonBox::AcceptRole);
  open->setObjectName("open-series");
  open->setProperty("primary", true);
  auto* layout = new QVBoxLayout(this);
  layout->addWidget(
      wrappingLabel(tr("The file holds %1 images. Choose one to work on; the queue does them all.")
                        .arg(contents.series.size())));
  layout->addWidget(list_, 1);
  layout->addWidget(buttons);
  resize(620, 500);
  addRows(contents);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(list_, &QListWidget::itemDoubleClicked, this, &QDialog::accept);
  connect(list_, &QListWidget::currentRowChanged, this, [this] { seeksVolume_ = false; });
  worker_.start(
      [this, first = list_->currentRow(), rows = list_->count()](const Worker::Task& task) {
        for (int step = 0; step < rows; ++step) {
          throwIfCancelled(task.stop());
          task.send([this, glance = glanceAt(path_, reading_, (first + step) % rows, task.stop())] {
            showGlance(glance);
          });
        }
      });
}

void SeriesChooser::addRows(const Contents& contents) {
  list_->setObjectName("series-list");
  list_->setAccessibleName(tr("Series"));
  list_->setIconSize({kPictureSide, kPictureSide});
  list_->setUniformItemSizes(true);
  list_->setSpacing(2);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  const QIcon blank = squareIcon({});
  for (const std::string& name : contents.series) {
    new QListWidgetItem(blank, QString::number(list_->count() + 1) + "   " + toQt(name), list_);
  }
  list_->setCurrentRow(contents.chosenSeries - 1);
}

Reading SeriesChooser::reading() const {
  Reading chosen = reading_;
  chosen.series = list_->currentRow() + 1;
  // Another series has other planes and levels.
  return chosen.series == reading_.series.value_or(1)
             ? chosen
             : Reading{.series = chosen.series, .names = chosen.names, .tiles = chosen.tiles};
}

SeriesChooser::Glance SeriesChooser::glanceAt(const std::filesystem::path& path, Reading reading,
                                              int row, const std::stop_token& stop) {
  Glance glance{row};
  reading = {.series = row + 1, .names = reading.names, .tiles = reading.tiles};
  try {
    std::unique_ptr<Source> source = openStack(path, reading);
    const StackInfo info = source->info();
    glance = {row, describeSeries(info), {}, true, info.extent.y > 1 && info.extent.z > 1};
    if (const int levels = contentsOf(*source).levels; levels > 1) {
      reading.level = levels - 1;
      source = openStack(path, reading);
    }
    glance.picture = toQImage(seriesPicture(*source, stop));
  } catch (const Error& problem) {
    throwIfCancelled(stop);
    glance.size = toQt(problem.what()).section(": ", 1);
  }
  return glance;
}

void SeriesChooser::showGlance(const Glance& glance) {
  QListWidgetItem* item = list_->item(glance.row);
  item->setText(item->text() + '\n' + glance.size);
  item->setIcon(squareIcon(glance.picture));
  if (!glance.opens) {
    item->setToolTip(glance.size.toHtmlEscaped());
  }
  if (seeksVolume_ && glance.isVolume) {
    list_->setCurrentRow(glance.row);
    seeksVolume_ = false;
  }
}

}  // namespace limpid::ui
