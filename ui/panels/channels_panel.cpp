#include <QCheckBox>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QPainter>
#include <QTableWidget>

#include "core/io/acquisition_text.h"
#include "ui/model/session.h"
#include "ui/model/text.h"
#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

/// A row for each channel. The selected one is the chosen channel.
class ChannelList : public QTableWidget {
 public:
  explicit ChannelList(Session& session) : QTableWidget(0, kColumns), session_(session) {
    setObjectName("channels");
    setAccessibleName(tr("Channels"));
    setHorizontalHeaderLabels({"", tr("Name"), tr("Show"), tr("Deconvolve")});
    horizontalHeader()->setMinimumSectionSize(1);
    horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    horizontalHeader()->setSectionResizeMode(kName, QHeaderView::Stretch);
    horizontalHeader()->setSectionsClickable(false);
    horizontalHeader()->setHighlightSections(false);
    horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    verticalHeader()->hide();
    verticalHeader()->setDefaultSectionSize(fontMetrics().lineSpacing() + 8);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setEditTriggers(NoEditTriggers);
    setSelectionBehavior(SelectRows);
    setSelectionMode(NoSelection);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    connect(this, &QTableWidget::itemChanged, this, &ChannelList::takeTick);
    connect(this, &QTableWidget::currentCellChanged, this, [this](int row, int column) {
      if (row >= 0 && column <= kName) {
        choose(row);
      }
    });
    connect(this, &QTableWidget::cellClicked, this, [this](int row, int column) {
      if (column <= kName) {
        choose(row);
      }
      if (column == kColour) {
        offerColours(row);
      }
    });
    observe(session, this, [this] { refresh(); });
  }

 private:
  static constexpr int kColour = 0;
  static constexpr int kName = 1;
  static constexpr int kShow = 2;
  static constexpr int kSolve = 3;
  static constexpr int kColumns = 4;

  void choose(int channel) {
    session_.position.setFrame({session_.position.frame().time, channel});
  }

  void takeTick(const QTableWidgetItem* ticked) {
    const bool on = ticked->checkState() == Qt::Checked;
    if (ticked->column() == kShow) {
      session_.position.setVisible(ticked->row(), on);
    } else if (ticked->column() == kSolve) {
      session_.channels.setSolved(ticked->row(), on);
    }
  }

  static QPixmap swatchOf(ColourMap map) {
    const auto [red, green, blue] = colourAt(map, 0.85);
    QPixmap swatch(12, 12);
    swatch.fill(colours().muted);
    QPainter(&swatch).fillRect(1, 1, 10, 10, QColor(red, green, blue));
    return swatch;
  }

  void offerColours(int channel) {
    auto* menu = new QMenu(this);
    menu->setObjectName("channel-colours");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (int index = 0; const char* name : kColourMapNames) {
      const auto map = static_cast<ColourMap>(index++);
      menu->addAction(swatchOf(map), name, this,
                      [=, this] { session_.contrast.setMap(channel, map); });
    }
    menu->popup(viewport()->mapToGlobal(visualItemRect(item(channel, kColour)).bottomLeft()));
  }

  QTableWidgetItem* cell(int row, int column, const QString& tip) {
    if (item(row, column) == nullptr) {
      setItem(row, column, new QTableWidgetItem);
    }
    item(row, column)->setToolTip(tip);
    return item(row, column);
  }

  void refreshRow(int row, const ChannelInfo& info) {
    const auto tick = [](bool on) { return on ? Qt::Checked : Qt::Unchecked; };
    const ColourMap map = session_.contrast.tone(Side::Raw, row).map;
    if (auto* colour = cell(row, kColour, tr("Click to change its colour."));
        colour->data(Qt::UserRole) != static_cast<int>(map)) {
      colour->setData(Qt::UserRole, static_cast<int>(map));
      colour->setData(Qt::DecorationRole, swatchOf(map));
    }
    cell(row, kName, tr("Click to choose this channel."))
        ->setText(QString("%1  %2").arg(row + 1).arg(toQt(info.name)));
    cell(row, kShow, tr("Shows it, and previews it."))
        ->setCheckState(tick(session_.position.isVisible(row)));
    cell(row, kSolve, tr("Without a tick it is left alone, but for the steps."))
        ->setCheckState(tick(!session_.channels.all().at(row).isLeftAlone()));
    for (int column = 0; column < kColumns; ++column) {
      item(row, column)
          ->setBackground(row == session_.position.frame().channel ? QBrush(chosenColour())
                                                                   : QBrush());
    }
  }

  static QColor chosenColour() {
    QColor colour = colours().accent;
    colour.setAlpha(70);
    return colour;
  }

  void refresh() {
    constexpr int kMostRowsInView = 6;
    const QSignalBlocker quiet(this);
    const int count = static_cast<int>(session_.channels.all().size());
    setRowCount(count);
    for (int row = 0; row < count; ++row) {
      refreshRow(row, session_.shownStack().channel(row));
    }
    horizontalHeaderItem(kSolve)->setText(
        session_.channels.method() == MethodKind::Denoise ? tr("Denoise") : tr("Deconvolve"));
    setFixedHeight(horizontalHeader()->sizeHint().height() + 2 * frameWidth() +
                   std::min(count, kMostRowsInView) * verticalHeader()->defaultSectionSize());
  }

  Session& session_;
};

}  // namespace

QWidget* channelsPanel(Session& session) {
  auto* section = new Section(QObject::tr("Channels"));
  section->addToHeading(checkBox(
      session, QObject::tr("Show all"),
      {"composite", "Shows all channels together, each in its colour."},
      [&session] { return session.position.composite(); },
      [&session](bool on) { session.position.setComposite(on); }));
  section->add(new ChannelList(session));
  QLabel* details = section->add(wrappingLabel({}, "muted"));
  QCheckBox* link = section->add(checkBox(
      session, QObject::tr("Link: sliders act on all channels"),
      {"link-channels",
       "Without a tick they act on the chosen channel. Ticking it gives all channels that one's "
       "settings."},
      [&session] { return session.channels.linked(); },
      [&session](bool on) { session.channels.setLinked(on); }));
  section->hide();
  QObject::connect(&session, &Model::changed, section, [=, &session] {
    const StackInfo& stack = session.shownStack();
    details->setText(toQt(
        describeChannelBriefly(stack.channel(session.position.frame().channel), stack.objective)));
    details->setVisible(!details->text().isEmpty());
    link->setVisible(stack.channels > 1);
    section->setVisible(stack.channels > 1 || stack.channel(0).isTransmitted());
  });
  return section;
}

}  // namespace limpid::ui
