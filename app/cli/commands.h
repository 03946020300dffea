#pragma once

// Each adds its commands to the program.

#include <CLI/CLI.hpp>
#include <stop_token>

namespace limpid::cli {

void addDeconvolveCommand(CLI::App& app, std::stop_token stop);
void addBatchCommand(CLI::App& app, std::stop_token stop);
void addSlurmTaskCommand(CLI::App& app, std::stop_token stop);
void addMicroscopeCommands(CLI::App& app, std::stop_token stop);
void addChromaticCommand(CLI::App& app, std::stop_token stop);
void addFigureCommand(CLI::App& app, std::stop_token stop);
void addProfileCommand(CLI::App& app, std::stop_token stop);
void addPsfCommands(CLI::App& app, std::stop_token stop);
void addStepCommands(CLI::App& app, std::stop_token stop);
void addCorrelateCommand(CLI::App& app, std::stop_token stop);
void addFileCommands(CLI::App& app, std::stop_token stop);
void addDeviceCommands(CLI::App& app, std::stop_token stop);

}  // namespace limpid::cli
