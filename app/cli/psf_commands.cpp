#include "app/cli/commands.h"

namespace limpid::cli {

void addPsfCommands(CLI::App&, std::stop_token) {}

}  // namespace limpid::cli
