#include "app/cli/commands.h"

namespace limpid::cli {

void addStepCommands(CLI::App&, std::stop_token) {}

}  // namespace limpid::cli
