#pragma once

#include <optional>

#include "core/batch/batch.h"
#include "ui/model/settings.h"

namespace limpid::ui {

/// The queue as a later run of the window finds it. Overwriting has to be asked for again.
struct StoredQueue {
  Batch batch;
  std::filesystem::path stack;  ///< The one that its recipe was set up on.
  std::string microscope;
};

void storeQueue(const StoredQueue& queue, Settings& settings);

/// Empty if it had no stacks, or cannot be read.
std::optional<StoredQueue> storedQueue(const Settings& settings);

}  // namespace limpid::ui
