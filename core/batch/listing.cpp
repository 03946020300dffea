#include "core/batch/listing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/controls.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/batch/channel_files.h"
#include "core/batch/stack_names.h"
#include "core/io/file_reference.h"
#include "core/io/folders/file_names.h"
#include "core/io/stack_file.h"
#include "core/io/units.h"

namespace limpid {

namespace fs = std::filesystem;

namespace {

std::string firstFew(const std::vector<std::string>& names) {
  const std::size_t shown = std::min<std::size_t>(names.size(), 3);
  return fmt::format("\"{}\"{}", fmt::join(names.begin(), names.begin() + shown, "\", \""),
                     names.size() > shown ? fmt::format(" and {} more", names.size() - shown) : "");
}

BatchItem itemFor(const Batch& batch, const FoundStack& stack, std::string_view suffix) {
  const std::string ending = batch.format.empty() ? endingLike(stack.path) : '.' + batch.format;
  const std::string series = stack.series ? fmt::format(", series {}", *stack.series) : "";
  BatchItem item{.job = {.input = stack.path,
                         .output = batch.outputFolder /
                                   textToPath(fmt::format("{}{}{}", stack.stem, suffix, ending)),
                         .recipe = batch.recipe,
                         .writing = batch.writing,
                         .ifExists = batch.ifExists},
                 .stack = stack};
  std::string problem = stack.probe->problem;
  try {
    if (batch.recipeFor && problem.empty()) {
      item.job.recipe = batch.recipeFor(stack.probe->info);
    }
  } catch (const Error& misfit) {
    problem = misfit.what();
  }
  if (stack.series) {
    item.job.recipe.reading.series = stack.series;
  }
  item.row = {.name = pathToText(stack.path.filename()) + series,
              .output = item.job.output,
              .key = pathToText(stack.path) + series,
              .state = problem.empty() ? BatchRow::State::Waiting : BatchRow::State::Failed,
              .message = problem,
              .input = stack.path};
  return item;
}

/// Names that differ only in case are one name on many disks.
void findClashes(const Batch& batch, Listing& listing) {
  std::set<fs::path> inputs;
  for (const fs::path& file : filesReadBy(batch.recipe)) {
    inputs.insert(truePath(file));
  }
  for (const BatchItem& item : listing.items) {
    inputs.insert(truePath(item.stack.path));
  }
  const auto refuse = [&](BatchItem& item, const std::string& why) {
    item.row.state = BatchRow::State::Failed;
    item.row.message = why;
    listing.clash = listing.clash.empty() ? why : listing.clash;
  };
  std::map<std::string, BatchItem*> owners;
  for (BatchItem& item : listing.items) {
    const fs::path& output = item.job.output;
    const auto [owner, first] = owners.emplace(toLowerCase(pathToText(output)), &item);
    if (!first) {
      refuse(item, fmt::format("{} and {} would both be written to {}. Rename one, or run them "
                               "into different folders.",
                               quotePath(owner->second->job.input), quotePath(item.job.input),
                               quotePath(output)));
      refuse(*owner->second, item.row.message);
    } else if (inputs.contains(truePath(output))) {
      refuse(item, fmt::format("The result of {} would replace {}, which is an input. Choose "
                               "another output folder.",
                               quotePath(item.job.input), quotePath(output)));
    }
  }
}

/// Nothing but its neighbours shows that a stack of single planes lacks its last ones.
void noteShortStacks(const Findings& findings, std::vector<Note>& notes) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> deepest;
  for (const FoundStack& stack : findings.stacks) {
    const auto [x, y, z] = stack.probe->info.extent;
    deepest[{x, y}] = std::max(deepest[{x, y}], isPattern(stack.path) ? z : 0);
  }
  std::vector<std::string> names;
  for (const FoundStack& stack : findings.stacks) {
    const auto [x, y, z] = stack.probe->info.extent;
    if (isPattern(stack.path) && stack.probe->problem.empty() && z < deepest[{x, y}]) {
      names.push_back(pathToText(stack.path.filename()));
    }
  }
  if (!names.empty()) {
    notes.push_back({.text = fmt::format("Fewer planes than others, and so perhaps cut off: {}.",
                                         firstFew(names)),
                     .warning = true});
  }
}

std::vector<Note> notesOnGrouping(const Findings& findings) {
  std::set<fs::path> files;
  std::vector<std::string> planes;
  std::vector<std::string> sets;
  std::vector<std::string> inPart;
  for (const FoundStack& stack : findings.stacks) {
    if (!stack.series && stack.probe->contents.series.size() > 1) {
      inPart.push_back(pathToText(stack.path.filename()));
    }
    files.insert(stack.files.begin(), stack.files.end());
    if (stack.files.size() > 1 && stack.series.value_or(1) == 1 && stack.probe->problem.empty()) {
      (isPattern(stack.path) ? planes : sets).push_back(pathToText(stack.path.filename()));
    }
  }
  std::vector<Note> notes{
      {.text = fmt::format("Found {} in {}.", counted(std::ssize(findings.stacks), "stack"),
                           counted(std::ssize(files), "file"))}};
  if (!planes.empty()) {
    notes.push_back({.text = fmt::format("Single planes are joined along Z, as {}. Give a pattern "
                                         "({}) if that is wrong.",
                                         firstFew(planes), controlFor("pattern"))});
  }
  noteShortStacks(findings, notes);
  if (!sets.empty()) {
    notes.push_back(
        {.text = fmt::format("Read with the other files of its set: {}.", firstFew(sets))});
  }
  if (!inPart.empty()) {
    notes.push_back(
        {.text = fmt::format(
             "The settings choose one series, so the others of these files are left out: {}.",
             firstFew(inPart)),
         .warning = true});
  }
  for (const auto& [reason, names] : findings.leftOut) {
    notes.push_back({.text = fmt::format("Left out, as {}: {}.", reason, firstFew(names))});
  }
  return notes;
}

}  // namespace

void validate(const Batch& batch) {
  validate(batch.recipe);
  checkPattern(batch.pattern);
  if (batch.outputFolder.empty()) {
    throw UsageError("The output folder has no name.");
  }
  std::error_code unknown;
  for (const fs::path& file : filesReadBy(batch.recipe)) {
    refuseLostFile(file);
    if (!file.empty() && !fs::exists(file, unknown) && !isPattern(file)) {
      throw Error(fmt::format("The recipe needs {}, which does not exist.", quotePath(file)));
    }
  }
  const auto exists = [&](const fs::path& input) { return fs::exists(input, unknown); };
  if (batch.inputs.empty() || batch.inputs.front().empty()) {
    throw UsageError("No stack or folder is given.");
  }
  if (std::ranges::none_of(batch.inputs, exists)) {
    throw Error(
        fmt::format("{} does not exist. Give stacks or a folder, and a pattern of names "
                    "with {}.",
                    quotePath(batch.inputs.front()), controlFor("pattern")));
  }
}

Listing listFindings(const Batch& batch, StackFinder& finder, const std::stop_token& stop) {
  const Findings findings = finder.find(stop);
  const std::string_view suffix = finder.writesAmongInputs() ? "-deconvolved" : "";
  Listing listing{.notes = notesOnGrouping(findings)};
  for (const FoundStack& stack : findings.stacks) {
    listing.items.push_back(itemFor(batch, stack, suffix));
  }
  assignChannels(batch, listing);
  if (!batch.choosesForEach) {
    groupForAuto(batch, listing);
  }
  findClashes(batch, listing);
  return listing;
}

Listing listBatch(const Batch& batch, const BatchObserver& observer) {
  validate(batch);
  StackFinder finder(batch);
  Listing listing = listFindings(batch, finder, observer.stop);
  if (listing.items.empty()) {
    std::string text =
        fmt::format("No stack in {}{}.", quotePath(batch.inputs.front()),
                    batch.pattern.empty() ? "" : fmt::format(" matches \"{}\"", batch.pattern));
    for (const Note& note : std::span(listing.notes).subspan(1)) {
      text += ' ' + note.text;
    }
    throw Error(text);
  }
  if (!listing.clash.empty()) {
    throw Error(listing.clash);
  }
  std::ranges::for_each(listing.notes, observer.note);
  return listing;
}

std::string describeItem(const BatchItem& item) {
  const StackInfo& info = item.stack.probe->info;
  std::string text = fmt::format("{} x {} x {}", info.extent.x, info.extent.y, info.extent.z);
  for (const auto& [count, noun] : {std::pair{info.channels, "channel"},
                                    {info.timePoints, "time point"},
                                    {std::ssize(item.stack.files), "file"}}) {
    text += count > 1 ? ", " + counted(count, noun) : "";
  }
  return item.channel.empty() ? text : fmt::format("{}, channel {}", text, item.channel);
}

}  // namespace limpid
