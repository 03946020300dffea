#pragma once

// One recipe over many stacks, each with a result of its own.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/job.h"
#include "core/io/pending_file.h"
#include "core/io/writing.h"

namespace limpid {

struct Batch {
  std::vector<std::filesystem::path> inputs;  ///< Stacks, and folders of them.
  std::string pattern;                        ///< Which names, as core/io/file_names.h has it.
  std::filesystem::path outputFolder;
  std::string format;  ///< "tif", "ome.tif", "ome.zarr" or "ims". By default like each input.
  Recipe recipe;
  Writing writing;
  IfExists ifExists = IfExists::Refuse;
  bool choosesForEach = false;  ///< Otherwise Auto makes one choice for all stacks.
  bool checksEach = false;      ///< Gives each result the report's verdict, on the batch's page.

  /// If set, it takes the place of `recipe` for each stack. It throws Error if none suits.
  std::function<Recipe(const StackInfo&)> recipeFor;
};

/// What has become of one stack so far.
struct BatchRow {
  enum class State {
    Waiting,
    Running,
    Done,
    UpToDate,  ///< An earlier run made its result.
    Failed,
    Withdrawn  ///< It has gone, or has turned out to be part of another stack.
  };

  std::string name;  ///< For people.
  std::filesystem::path output;
  std::string key;  ///< The same for all reports on one stack, and for no other.
  State state = State::Waiting;
  double progress = 0;
  std::string message;  ///< Why it waits or failed, or what sets its result apart.
  std::filesystem::path input;

  bool operator==(const BatchRow&) const = default;
};

/// The callbacks run on any thread, but one at a time.
struct BatchObserver {
  std::stop_token stop;
  std::function<void(const Note&)> note = [](const Note&) {};
  std::function<void(const BatchRow&)> changed = [](const BatchRow&) {};
  std::function<void(const BatchRow&, const Note&)> noteOnRow = [](const BatchRow&, const Note&) {};
};

struct BatchSummary {
  std::int64_t done = 0;
  std::int64_t upToDate = 0;
  std::int64_t unfinished = 0;
  std::vector<BatchRow> failed;
  std::filesystem::path page;  ///< Empty if none was written.

  void count(const BatchRow& row);
};

/// "3 done, 1 up to date, 2 failed."
std::string describeSummary(const BatchSummary& summary);

/// A stack that fails is reported, and the rest go on. Throws Error, before anything runs, if
/// nothing matches or two results would have one name. Being stopped leaves stacks unfinished.
BatchSummary runBatch(const Batch& batch, const Placement& placement,
                      const BatchObserver& observer = {});

struct Watching {
  /// How long a stack must stay unchanged if nothing shows that it is whole, in seconds.
  double settle = 30;

  /// Ends the watch once no file has changed for so many seconds.
  std::optional<double> idle;
};

/// The same for stacks that are still arriving. One that changes after it was taken is redone.
BatchSummary watchBatch(const Batch& batch, const Watching& watching, const Placement& placement,
                        const BatchObserver& observer = {});

}  // namespace limpid
