#include "app/cli/job_options.h"

#include <iostream>

#include "app/cli/console.h"
#include "core/base/text.h"
#include "core/io/output_names.h"

namespace limpid::cli {

void addRunOptions(CLI::App& command, JobArguments& arguments) {
  addPlacementOptions(command, arguments.placement);
  command
      .add_flag("--dry-run", arguments.dryRun,
                "Print the plan (tiles, memory, disk and time), and write nothing.")
      ->group("Where");
}

FileJob openJob(const JobArguments& arguments, const Recipe& recipe) {
  const FileArguments& files = arguments.files;
  refuseInputAsOutput(textToPath(files.output), filesNamedIn(arguments.recipe));
  const std::filesystem::path input = textToPath(files.input);
  FileJob job{.input = input,
              .output = textToPath(files.output),
              .recipe = recipe,
              .writing = files.writing,
              .ifExists = files.ifExists(),
              .source = openVolume(input, recipe.reading)};
  if (const std::optional<Note> note = noteOnFirstVolume(*job.source, recipe.reading)) {
    std::cerr << lineOf(*note) << '\n';
  }
  return job;
}

void printPlan(const FileJob& job, DeviceQueue& devices, const Observer& observer) {
  const JobPlan plan = planFileJob(job, devices, observer);
  std::cout << "Device: " << plan.devices << ".\n" << describePlan(plan) << '\n';
  for (const Note& note : plan.notes) {
    std::cout << lineOf(note) << '\n';
  }
}

}  // namespace limpid::cli
