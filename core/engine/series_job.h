#pragma once

#include "core/engine/device_queue.h"
#include "core/engine/prepared_job.h"

namespace limpid {

/// Throws UsageError if a step would do nothing to time points that come one by one.
void refuseStepsAcrossTime(const Recipe& recipe);

/// A job for time points that come one by one. They share what those of one stack would: the PSFs,
/// Auto's choice and the camera's measurements, here of an example. No run depends on an earlier
/// one.
class SeriesJob {
 public:
  /// Tells the user what a job would of the example, which is not read again afterwards. `devices`
  /// must outlive this.
  SeriesJob(const PreparedJob& example, DeviceQueue& devices, const Observer& observer);

  /// The record that all results start from.
  const std::string& provenance() const { return provenance_; }

  /// What the sink must be made for. Throws UsageError if `next` cannot be of the same series.
  StackInfo resultFor(const StackInfo& next) const;

  void run(const std::shared_ptr<const Source>& next, Sink& sink, const Observer& observer) const;

 private:
  /// `next` with the example's metadata.
  StackInfo asTimePoints(const StackInfo& next) const;

  DeviceQueue& devices_;
  StackInfo example_;
  Recipe recipe_;
  Recipe recorded_;
  PreparedPsfs psfs_;
  std::optional<AutoChoice> choice_;
  KnownCameras cameras_;
  std::string provenance_;
};

}  // namespace limpid
