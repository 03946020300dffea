// The hidden command that Slurm's jobs run.

#include <array>

#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/slurm_options.h"
#include "core/base/text.h"

namespace limpid::cli {

void addSlurmTaskCommand(CLI::App& app, std::stop_token stop) {
  auto words = std::make_shared<std::array<std::string, 2>>();
  CLI::App& command = *app.add_subcommand(kSlurmTaskCommand)->group("");
  command.add_option("manifest", (*words)[0])->required();
  command.add_option("stage", (*words)[1])
      ->required()
      ->check(CLI::IsMember({"plan", "array", "finish"}));
  command.callback([=] {
    Console console(false);
    runSlurmStage(textToPath((*words)[0]), (*words)[1], console.observer(stop));
  });
}

}  // namespace limpid::cli
