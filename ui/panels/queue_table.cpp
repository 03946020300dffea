#include "ui/panels/queue_table.h"

#include <QHeaderView>
#include <QLabel>
#include <QTreeWidget>

#include "ui/model/queue_model.h"
#include "ui/widgets/section.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

QString rowState(const BatchRow& row, QueueModel::Activity activity) {
  const bool idle = activity == QueueModel::Activity::Idle;
  switch (row.state) {
    case BatchRow::State::Done:
      return QObject::tr("Done");
    case BatchRow::State::UpToDate:
      return QObject::tr("Up to date");
    case BatchRow::State::Failed:
      return QObject::tr("Failed");
    case BatchRow::State::Running:
      return row.progress > 0 ? QObject::tr("Running, %1 %").arg(qRound(100 * row.progress))
                              : QObject::tr("Running");
    default:
      return row.progress > 0 ? QObject::tr("Stopped, %1 %").arg(qRound(100 * row.progress))
             : idle           ? QObject::tr("To do")
                              : QObject::tr("Waiting");
  }
}

void fillQueueItem(QTreeWidgetItem& item, const QueueModel& queue, int index) {
  const auto& [row, warnings] = queue.rows()[index];
  const bool failed = row.state == BatchRow::State::Failed;
  // The whole path would push the cause out of sight.
  const QString message =
      toQt(row.message)
          .replace(toQt(quotePath(row.output)), toQt(quotePath(row.output.filename())))
          .replace(toQt(quotePath(textToPath(row.key))), '"' + toQt(row.name) + '"');
  const QStringList texts{toQt(row.name), pathToQt(row.output.filename()),
                          rowState(row, queue.activity()),
                          failed ? message : message + ' ' + warnings.join(' ')};
  for (int column = 0; column < texts.size(); ++column) {
    item.setText(column, texts[column].simplified());
    item.setToolTip(column,
                    texts[column].isEmpty() ? "" : "<p>" + texts[column].toHtmlEscaped() + "</p>");
  }
  item.setForeground(2, failed ? colours().warning : QBrush());
  item.setForeground(3, failed || !warnings.empty() ? colours().warning : colours().muted);
  item.setHidden(row.state == BatchRow::State::Withdrawn);
}

}  // namespace

QWidget* queueTable(const QueueModel& queue, const std::function<void(const BatchRow&)>& review) {
  auto* table = new QTreeWidget;
  table->setObjectName("queue-table");
  table->setAccessibleName(QObject::tr("Queue"));
  table->setHeaderLabels(
      {QObject::tr("Stack"), QObject::tr("Result"), QObject::tr("State"), QObject::tr("Notes")});
  table->setRootIsDecorated(false);
  table->setUniformRowHeights(true);
  table->setSelectionMode(QAbstractItemView::SingleSelection);
  table->setMinimumHeight(1);
  table->header()->setDefaultSectionSize(150);
  table->header()->resizeSection(2, 100);
  table->setColumnHidden(1, true);
  QLabel* details = wrappingLabel({}, "note");
  details->setObjectName("queue-details");
  const auto describeChosen = [table, details] {
    const QTreeWidgetItem* item = table->currentItem();
    details->setText(
        item == nullptr
            ? QObject::tr("Click a finished row to see its result beside its raw stack.")
            : wrappable(item->text(0) + " → " + item->text(1) + ". " + item->text(3)));
  };
  describeChosen();
  QObject::connect(table, &QTreeWidget::currentItemChanged, details, describeChosen);
  QObject::connect(table, &QTreeWidget::itemChanged, details, describeChosen);
  const auto open = [table, &queue, review](QTreeWidgetItem* item) {
    const BatchRow& row = queue.rows().at(table->indexOfTopLevelItem(item)).row;
    if (row.state == BatchRow::State::Done || row.state == BatchRow::State::UpToDate) {
      review(row);
    }
  };
  QObject::connect(table, &QTreeWidget::itemClicked, table, open);
  QObject::connect(table, &QTreeWidget::itemActivated, table, open);
  QObject::connect(&queue, &QueueModel::rowsCleared, table, &QTreeWidget::clear);
  QObject::connect(&queue, &QueueModel::rowChanged, table, [table, &queue](int index) {
    QTreeWidgetItem* item = table->topLevelItem(index);
    fillQueueItem(item != nullptr ? *item : *new QTreeWidgetItem(table), queue, index);
  });
  QObject::connect(&queue, &Model::changed, table, [table, &queue] {
    for (int index = 0; index < table->topLevelItemCount(); ++index) {
      fillQueueItem(*table->topLevelItem(index), queue, index);
    }
  });
  details->setMaximumHeight(6 * details->fontMetrics().lineSpacing());
  return stacked({table, details});
}

}  // namespace limpid::ui
