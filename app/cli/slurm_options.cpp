#include "app/cli/slurm_options.h"

#include "app/cli/console.h"

namespace limpid::cli {
namespace {

CLI::Option* addSbatchOption(CLI::App& command, const std::string& name,
                             std::vector<std::string>& words, const std::string& help) {
  const auto keep = [&words](const std::string& text) {
    std::vector<std::string> more =
        CLI::detail::split_up(CLI::detail::find_and_modify(text, "=", CLI::detail::escape_detect));
    CLI::detail::remove_quotes(more);
    words.insert(words.end(), more.begin(), more.end());
  };
  return command.add_option_function<std::string>(name, keep, help)
      ->trigger_on_parse()
      ->type_name("OPTIONS");
}

}  // namespace

CLI::Option* addSlurmOptions(CLI::App& command, SlurmArguments& arguments) {
  SlurmOptions& options = arguments.options;
  CLI::Option* slurm =
      command
          .add_flag("--slurm", arguments.wanted,
                    "Submit the work to Slurm and follow it. The same command again submits only "
                    "what failed.")
          ->group("Cluster");
  for (CLI::Option* option :
       {addSbatchOption(command, "--sbatch", options.sbatch,
                        "For sbatch, such as \"--partition=gpu --gres=gpu:1 --time=2:00:00\"."),
        addSbatchOption(command, "--sbatch-finish", options.finishing,
                        "In their place for the last job, which needs no GPU."),
        command
            .add_option("--slurm-tasks", options.tasks,
                        "The most tasks in the array. Default: one for each stack of a batch, or "
                        "16 for the tiles of one.")
            ->check(CLI::Range(1, 1000000).description(""))
            ->type_name("N"),
        command.add_flag_callback(
            "--no-wait", [&options] { options.follow = false; }, "Submit, and end at once.")}) {
    option->needs(slurm)->group("Cluster");
  }
  return slurm;
}

void runOnSlurm(const FileJob& job, const Placement& placement, const SlurmArguments& arguments,
                bool quiet, std::stop_token stop) {
  Console console(quiet);
  if (!runJobOnSlurm(job, placement, arguments.options, console.observer(stop))) {
    throwIfCancelled(stop);
  }
}

}  // namespace limpid::cli
