#pragma once

#include <functional>

#include "core/batch/batch.h"

class QWidget;

namespace limpid::ui {

class QueueModel;

/// A row for each stack, with its state, and below them all that there is to say of the chosen one.
/// `review` is called for a finished row that is clicked.
QWidget* queueTable(const QueueModel& queue, const std::function<void(const BatchRow&)>& review);

}  // namespace limpid::ui
