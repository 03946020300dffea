#pragma once

#include <functional>
#include <optional>

#include "core/batch/batch.h"

namespace limpid {

/// Calls `run`, and then writes one page into the output folder: pictures before and after, a
/// verdict for each result, and the failures. What an earlier page has of an unchanged result is
/// kept, and the page of another batch is left as it is. A page that cannot be written is only a
/// warning.
BatchSummary runWithPage(const Batch& batch, const Placement& placement,
                         const BatchObserver& observer,
                         const std::function<BatchSummary(const BatchObserver&)>& run);

}  // namespace limpid
