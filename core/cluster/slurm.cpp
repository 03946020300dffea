#include "core/cluster/slurm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "core/base/errors.h"
#include "core/base/platform_process.h"
#include "core/base/text.h"
#include "core/cluster/manifest.h"
#include "core/io/units.h"

namespace limpid::slurm {
namespace {

/// Its lines of output, among which there may be warnings.
std::vector<std::string> ask(const std::vector<std::string>& command) {
  ProgramOutcome outcome;
  try {
    outcome = runProgram(command);
  } catch (const Error& error) {
    throw Error(fmt::format("{} Run this where Slurm's commands are, such as on a login node.",
                            error.what()));
  }
  std::vector<std::string> lines;
  std::istringstream text(outcome.output);
  for (std::string line; std::getline(text, line);) {
    lines.push_back(line);
  }
  if (!outcome.succeeded) {
    throw Error(fmt::format("{} failed: {}", command.front(), fmt::join(lines, " ")));
  }
  return lines;
}

/// "0-3,7".
std::string formatIndices(const std::vector<std::int64_t>& indices) {
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) {
      ++last;
    }
    runs.push_back(first == last ? fmt::to_string(indices[first])
                                 : fmt::format("{}-{}", indices[first], indices[last]));
  }
  return fmt::to_string(fmt::join(runs, ","));
}

/// Slurm expands % in the whole path, unless there is a backslash, and then it expands nothing.
std::string logPattern(const Request& request) {
  const std::string log = pathToText(request.folder / request.name);
  const char special = log.find('\\') == std::string::npos ? '%' : '\\';
  std::string pattern;
  for (const char letter : log) {
    pattern.append(letter == special ? 2 : 1, letter);
  }
  return pattern + (special == '%' && !request.indices.empty() ? "-%a.log" : ".log");
}

}  // namespace

void checkOptions(const std::vector<std::string>& options) {
  static const std::set<std::string> kOurs{
      "-a", "--array",      "-J", "--job-name", "-D",     "--chdir",     "-M", "--clusters",
      "-d", "--dependency", "-o", "--output",   "--wrap", "--test-only", "-W", "--wait"};
  for (const std::string& option : options) {
    if (const std::string name = option.substr(0, option.starts_with("--") ? option.find('=') : 2);
        kOurs.contains(name)) {
      throw UsageError(fmt::format(
          "The sbatch option {} would upset how Limpid starts and follows its jobs. Leave it out.",
          name));
    }
  }
}

std::string submit(const Request& request) {
  const std::filesystem::path script = request.folder / "task.sh";
  writeWhole(script, "#!/bin/sh\nexec \"$@\"\n");
  std::vector<std::string> command{"sbatch",
                                   "--parsable",
                                   "--job-name=" + request.name,
                                   "--chdir=" + pathToText(request.folder),
                                   "--output=" + logPattern(request),
                                   "--open-mode=append"};
  if (!request.indices.empty()) {
    command.push_back("--array=" + formatIndices(request.indices));
  }
  if (!request.dependency.empty()) {
    command.insert(command.end(),
                   {"--dependency=" + request.dependency, "--kill-on-invalid-dep=yes"});
  }
  command.insert(command.end(), request.options.begin(), request.options.end());
  command.push_back(pathToText(script));
  command.insert(command.end(), request.command.begin(), request.command.end());
  for (const std::string& line : ask(command)) {
    if (std::string number = line.substr(0, line.find(';')); toNumber(number)) {
      return number;
    }
  }
  throw Error("sbatch gave no job number. See with squeue whether the job was submitted.");
}

bool Task::ended() const {
  static const std::set<std::string> kEnds{"COMPLETED", "FAILED",    "CANCELLED",
                                           "TIMEOUT",   "NODE_FAIL", "OUT_OF_MEMORY",
                                           "PREEMPTED", "BOOT_FAIL", "DEADLINE"};
  return kEnds.contains(state);
}

std::vector<Task> tasksNamed(const std::vector<std::string>& names) {
  std::vector<Task> tasks;
  if (names.empty()) {
    return tasks;
  }
  for (const std::string& line :
       ask({"squeue", "--noheader", "--all", "--array", "--states=all", "--format=%j %F %K %T %r",
            fmt::format("--name={}", fmt::join(names, ","))})) {
    Task task;
    std::string index;
    std::istringstream words(line);
    std::getline(words >> task.name >> task.job >> index >> task.state >> std::ws, task.reason);
    task.index = static_cast<std::int64_t>(toNumber(index).value_or(0));
    if (std::ranges::count(names, task.name) > 0) {
      tasks.push_back(task);
    }
  }
  return tasks;
}

std::int64_t maxArraySize() {
  for (const std::string& line : ask({"scontrol", "show", "config"})) {
    if (line.starts_with("MaxArraySize ")) {
      if (const double size = toNumber(line.substr(line.rfind(' ') + 1)).value_or(0); size > 0) {
        return static_cast<std::int64_t>(size);
      }
    }
  }
  throw Error("This Slurm allows no job arrays: its MaxArraySize is 0. Ask its administrator.");
}

}  // namespace limpid::slurm
