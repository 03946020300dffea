#pragma once

#include <string>
#include <vector>

#include "core/batch/batch.h"
#include "core/engine/device_queue.h"

namespace limpid {

// What a batch's page has on one finished stack, as HTML. Each function throws Error.

/// Projections of the first time point.
std::string picturesOfRow(const BatchRow& row, const Placement& placement);

/// The report's verdict, with its reasons.
std::string verdictOfRow(const BatchRow& row, const std::vector<Note>& warnings,
                         DeviceQueue& devices, const std::stop_token& stop);

}  // namespace limpid
