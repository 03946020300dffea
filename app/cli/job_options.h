#pragma once

// What the commands that run one job have in common.

#include "app/cli/options.h"
#include "app/cli/output_file.h"
#include "core/engine/file_job.h"

namespace limpid::cli {

struct JobArguments {
  FileArguments files;
  RecipeRequest recipe;
  Placement placement;
  bool dryRun = false;
};

/// Those of the placement, and --dry-run.
void addRunOptions(CLI::App& command, JobArguments& arguments);

FileJob openJob(const JobArguments& arguments, const Recipe& recipe);

/// To standard output.
void printPlan(const FileJob& job, DeviceQueue& devices, const Observer& observer);

}  // namespace limpid::cli
