#pragma once

// From the stacks that were found to a job for each.

#include "core/batch/outputs.h"
#include "core/batch/stack_finder.h"

namespace limpid {

struct BatchItem {
  FileJob job;
  BatchRow row;  ///< Failed already, if the job cannot run.
  FoundStack stack;
  std::string channel;  ///< Which one the name says it is, if the recipe tells channels apart.
};

struct Listing {
  std::vector<BatchItem> items;
  std::vector<Note> notes;  ///< What matched, and how it is grouped.
  std::string clash;        ///< About the first result whose name is taken.
};

/// Throws Error for a batch that could work on no files at all.
void validate(const Batch& batch);

Listing listFindings(const Batch& batch, StackFinder& finder, const std::stop_token& stop);

/// Tells the observer the notes. Throws Error if nothing matches, or names clash.
Listing listBatch(const Batch& batch, const BatchObserver& observer = {});

/// Its size and files, and its PSF if that goes by its name.
std::string describeItem(const BatchItem& item);

}  // namespace limpid
