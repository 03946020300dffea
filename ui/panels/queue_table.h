#pragma once

class QWidget;

namespace limpid::ui {

class QueueModel;

/// A row for each stack: its result, its state and what there is to say.
QWidget* queueTable(const QueueModel& queue);

}  // namespace limpid::ui
