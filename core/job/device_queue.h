#pragma once

#include <memory>

#include "core/job/job.h"

namespace limpid {

/// The devices of one machine, which take the pieces of any number of jobs in turn, within one
/// budget of memory. Safe to use from any thread.
class DeviceQueue {
 public:
  /// Starts opening the devices in the background. Throws UsageError for a malformed name.
  explicit DeviceQueue(Placement placement);
  ~DeviceQueue();

  /// How many jobs should run at once, for reading, solving and writing to overlap on every device.
  /// Throws Error if a device cannot be opened.
  int jobsAtOnce() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace limpid
