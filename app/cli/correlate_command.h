#pragma once

#include <CLI/CLI.hpp>
#include <stop_token>

namespace limpid::cli {

void addCorrelateCommand(CLI::App& app, std::stop_token stop);

}  // namespace limpid::cli
