#include "core/engine/file_job.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/engine/job_run.h"
#include "core/engine/raw_stack.h"
#include "core/engine/resuming/journal.h"
#include "core/engine/resuming/output_state.h"
#include "core/engine/tiling/planner.h"
#include "core/io/contents.h"
#include "core/io/output_names.h"
#include "core/io/stack_file.h"
#include "core/io/written_stack.h"
#include "core/recipe/channels.h"
#include "core/recipe/resolve.h"

namespace limpid {
namespace {

constexpr const char* kNeedsMoreMemory = "its tiles need more memory than there is now";

std::optional<AutoChoice> choiceOf(const std::optional<JournalHead>& head) {
  return head && head->record.findings.contains(kChoiceKey)
             ? choiceFromJson(head->record.findings.at(kChoiceKey))
             : std::nullopt;
}

/// A job with its input open.
class OpenJob {
 public:
  explicit OpenJob(const FileJob& job)
      : job_(job),
        source_(job.source ? job.source : openVolume(job.input, job.recipe.reading)),
        result_(resultInfo(source_->info(), job.recipe)),
        solved_(solverInfo(source_->info(), job.recipe)),
        folder_(unfinishedFolder(job.output)),
        fingerprint_(presentFingerprint()) {}

  const std::filesystem::path& folder() const { return folder_; }
  JobState state() const { return stateOfOutput(job_.output, fingerprint_, *source_); }
  JobState::Output output() const { return state().output; }
  std::int64_t piecesOf(const Tiling& tiling) const {
    return tiling.count() * result_.frameCount();
  }

  /// Refuses what it can before any long work.
  void check() const {
    const std::vector<std::filesystem::path> inputs = inputsOf(job_);
    const std::int64_t bytes = diskBytesFor(job_.output, result_, job_.writing);
    refuseInputAsOutput(job_.output, inputs, source_.get());
    if (std::ranges::any_of(inputs, [&](const auto& input) {
          return !input.empty() && liesWithin(input, folder_);
        })) {
      throw Error(fmt::format("An input lies in {}, which is deleted at the end. Move it out.",
                              quotePath(folder_)));
    }
    requireFreeStackName(job_.output, job_.ifExists);
    if (!std::filesystem::exists(folder_)) {
      requireDiskRoom(job_.output, bytes);
    }
  }

  /// A run can be killed between naming its result and removing its folder.
  bool lacksOnlyTidying() const {
    return job_.ifExists == IfExists::Refuse && std::filesystem::exists(folder_) &&
           output() == JobState::Output::Current;
  }

  std::vector<std::int64_t> leftToAuto() const { return channelsLeftToAuto(job_.recipe, solved_); }
  bool needsChoice() const { return limpid::needsChoice(job_.recipe, solved_); }

  std::optional<AutoChoice> choice() const {
    return job_.choice ? job_.choice : choiceOf(earlierHead());
  }

  PreparedJob prepare(const std::optional<AutoChoice>& choice, const DeviceQueue& devices,
                      const Observer& observer) const {
    // PSFs at hand know nothing of a fit that comes from the journal.
    const bool arePsfsCurrent = job_.choice || !choice || !choice->fit;
    PreparedJob job(source_, recipeWith(choice), devices.placement(), observer,
                    arePsfsCurrent ? job_.psfs : PreparedPsfs(), job_.pipeline);
    job.choice = choice;
    return job;
  }

  Planner plannerFor(const PreparedJob& prepared, const DeviceQueue& devices) const {
    return {prepared, devices,
            [this](Index3 tile) { return writingBytesFor(job_.output, result_, tile); }};
  }

  JobPlan planOf(const Planner& planner, const Tiling& tiling) const {
    JobPlan plan = planner.planOf(tiling);
    plan.diskBytes = diskBytesFor(job_.output, result_, job_.writing);
    return plan;
  }

  /// Empty if nothing stands in the way.
  std::string whyNotGoOn(const JournalHead& head) const {
    // Pieces that are kept for scaling are as the solver gave them, and serve any way of writing.
    const Writing writing = scalesValues(result_, head.writing) ? head.writing : job_.writing;
    const std::string recipe = recipeFingerprint(job_.recipe, writing, sharesChoice());
    return head.version != LIMPID_VERSION                   ? "another version of Limpid began it"
           : head.fingerprint.recipe != recipe              ? "the recipe has changed"
           : head.fingerprint.inputs != fingerprint_.inputs ? "an input has changed"
           : job_.choice && job_.choice != choiceOf(head)   ? "Auto's choice has changed"
           : contentsOf(*source_).files.empty()             ? "its input was no file"
                                                            : "";
  }

  Note afresh(std::string_view reason) const {
    return {Note::Topic::Device,
            fmt::format("The unfinished {} is started afresh, because {}.", quotePath(job_.output),
                        reason),
            true};
  }

  /// Of this very job.
  std::optional<JournalHead> earlierHead() const {
    std::optional<JournalHead> head = readJournalHead(folder_);
    return head && whyNotGoOn(*head).empty() ? head : std::nullopt;
  }

  JournalHead sharedHead() const {
    const std::optional<JournalHead> head = earlierHead();
    if (!head || !head->shared) {
      throw Error(fmt::format(
          "The job for {} has not been prepared, or its recipe or input has changed since.",
          quotePath(job_.output)));
    }
    return *head;
  }

  /// The head to go on from, or else that of a fresh start, for which the journal is cleared.
  JournalHead begin(Journal& journal, const Planner& planner, bool shared,
                    const Observer& observer) const {
    const std::optional<JournalHead> earlier = readJournalHead(folder_);
    std::string obstacle = earlier ? whyNotGoOn(*earlier) : "";
    if (earlier && obstacle.empty()) {
      obstacle = shared && !earlier->shared        ? "it was begun on one machine"
                 : planner.allows(earlier->tiling) ? ""
                                                   : kNeedsMoreMemory;
      if (obstacle.empty()) {
        return *earlier;
      }
    }
    JournalHead fresh{LIMPID_VERSION, fingerprint_, planner.divide(), shared, {}, job_.writing};
    if (earlier && journal.hasPieces()) {
      observer.note(afresh(obstacle));
    }
    journal.clear();
    return fresh;
  }

  void openDraft(Journal& journal, const JournalHead& head) const {
    journal.open({.path = job_.output,
                  .info = result_,
                  .cell = head.tiling.tile,
                  .ifExists = job_.ifExists,
                  .writing = job_.writing,
                  .shared = head.shared,
                  .unpacked = scalesValues(result_, head.writing)});
  }

  void finish(Journal& journal, JournalHead head, const Observer& observer) const {
    if (!presentFingerprint().isOfSameJob(fingerprint_)) {
      journal.clear();
      throw Error(fmt::format("An input of {} changed while it was being read. Run the job again.",
                              quotePath(job_.output)));
    }
    recordPieces(head.record, journal, head.tiling, result_, observer);
    head.record.findings[kFingerprintKey] = fingerprint_.toJson();
    journal.finish(provenanceToJson(recipeWith(choiceOf(head)), head.record, job_.output),
                   observer.stop);
    rememberRawStack(job_.input);
  }

 private:
  Recipe recipeWith(const std::optional<AutoChoice>& choice) const {
    return withChoice(job_.recipe, choice.value_or(AutoChoice()), solved_);
  }

  bool sharesChoice() const { return !job_.choiceGroup.empty() && needsChoice(); }

  Fingerprint presentFingerprint() const {
    return fingerprintOf(*source_, job_.recipe, job_.writing, job_.output, sharesChoice());
  }

  const FileJob& job_;
  std::shared_ptr<const Source> source_;
  StackInfo result_;
  StackInfo solved_;
  std::filesystem::path folder_;
  Fingerprint fingerprint_;
};

JobPlan planWith(const std::optional<AutoChoice>& choice, const OpenJob& open, DeviceQueue& devices,
                 const Observer& observer) {
  const PreparedJob prepared = open.prepare(choice, devices, observer);
  const Planner planner = open.plannerFor(prepared, devices);
  const std::optional<JournalHead> earlier = open.earlierHead();
  if (!earlier || !planner.allows(earlier->tiling)) {
    JobPlan plan = open.planOf(planner, planner.divide());
    if (const std::optional<JournalHead> other = readJournalHead(open.folder())) {
      plan.notes.push_back(open.afresh(earlier ? kNeedsMoreMemory : open.whyNotGoOn(*other)));
    }
    return plan;
  }
  JobPlan plan = open.planOf(planner, earlier->tiling);
  const std::int64_t missing = std::ssize(piecesNotIn(open.folder(), plan.pieces()));
  plan.seconds *= static_cast<double>(missing) / static_cast<double>(plan.pieces());
  plan.notes.push_back({Note::Topic::Device, fmt::format("{} of {} pieces are done already.",
                                                         plan.pieces() - missing, plan.pieces())});
  return plan;
}

void runInJournal(const OpenJob& open, Journal& journal, DeviceQueue& devices,
                  const Observer& observer) {
  const PreparedJob job = open.prepare(open.choice(), devices, observer);
  EarlyFrame early(job, devices.placement());
  const Planner planner = open.plannerFor(job, devices);
  JournalHead head = open.begin(journal, planner, false, observer);
  open.openDraft(journal, head);

  const JobPlan plan = open.planOf(planner, head.tiling);
  JobRun run(job, plan, planner.costOf(head.tiling), devices, observer);
  head.record = run.record();
  journal.write(head);
  const std::vector<std::int64_t> missing = journal.verify(head.tiling, observer.stop);
  if (const std::int64_t done = plan.pieces() - std::ssize(missing); done > 0) {
    observer.note({Note::Topic::Device,
                   fmt::format("Resuming: {} of {} pieces are done.", done, plan.pieces())});
  }
  run.compute(missing, plan.pieces(), journal, &early);
  if (head.shared) {
    open.openDraft(journal, head);
    journal.verify(head.tiling, observer.stop);
  }
  open.finish(journal, std::move(head), observer);
}

}  // namespace

std::vector<std::filesystem::path> inputsOf(const FileJob& job) {
  std::vector<std::filesystem::path> inputs = filesReadBy(job.recipe);
  inputs.push_back(job.input);
  return inputs;
}

void checkFileJob(const FileJob& job) {
  if (const OpenJob open(job); !open.lacksOnlyTidying()) {
    open.check();
  }
}

JobPlan planFileJob(const FileJob& job, DeviceQueue& devices, const Observer& observer) {
  constexpr int kTypicalIterations = 140;
  const OpenJob open(job);
  open.check();
  if (const std::optional<AutoChoice> choice = open.choice(); choice || open.leftToAuto().empty()) {
    return planWith(choice, open, devices, observer);
  }
  AutoChoice typical;
  for (const std::int64_t channel : open.leftToAuto()) {
    const Recipe own = forChannel(job.recipe, {}, channel);
    const bool sharpens = own.solver.backProjector != BackProjector::Adjoint;
    typical.channels[channel] = sharpens ? ChannelChoice{iterationsOf(own), own.solver.regularisers}
                                         : ChannelChoice{kTypicalIterations, {{.weight = 1e-3}}};
  }
  JobPlan plan = planWith(typical, open, devices, observer);
  plan.notes.push_back(
      {Note::Topic::Quality, "Auto has yet to choose, so this plan is for a typical choice."});
  return plan;
}

void runFileJob(const FileJob& job, DeviceQueue& devices, const Observer& observer) {
  const OpenJob open(job);
  if (open.lacksOnlyTidying()) {
    Journal(open.folder(), FileLock::Kind::Sole).clear();
    return;
  }
  open.check();
  Journal journal(open.folder(), FileLock::Kind::Sole);
  try {
    runInJournal(open, journal, devices, observer);
  } catch (...) {
    if (journal.hasPieces()) {
      observer.note({Note::Topic::Device,
                     fmt::format("What is done is kept in {}. The same job goes on from there.",
                                 quotePath(open.folder())),
                     true});
    }
    throw;
  }
}

void prepareSharedJob(const FileJob& job, DeviceQueue& devices, const Observer& observer) {
  const OpenJob open(job);
  open.check();
  Journal journal(open.folder(), FileLock::Kind::Sole);
  const PreparedJob prepared = open.prepare(open.choice(), devices, observer);
  const Planner planner = open.plannerFor(prepared, devices);
  JournalHead head = open.begin(journal, planner, true, observer);
  open.openDraft(journal, head);
  JobRun run(prepared, open.planOf(planner, head.tiling), planner.costOf(head.tiling), devices,
             observer);
  run.prepare(journal);
  head.record = run.record();
  journal.write(head);
  journal.keepFolder();
}

void runShareOfJob(const FileJob& job, std::int64_t share, std::int64_t shares,
                   DeviceQueue& devices, const Observer& observer) {
  const OpenJob open(job);
  const JournalHead head = open.sharedHead();
  Journal journal(open.folder(), FileLock::Kind::Shared);
  std::vector<std::int64_t> pieces = piecesNotIn(open.folder(), open.piecesOf(head.tiling));
  std::erase_if(pieces, [&](std::int64_t piece) { return piece % shares != share; });
  if (pieces.empty()) {
    return;
  }
  const PreparedJob prepared = open.prepare(open.choice(), devices, observer);
  const Planner planner = open.plannerFor(prepared, devices);
  if (!planner.allows(head.tiling)) {
    throw OutOfMemory(fmt::format(
        "The job was planned for a device with more memory than this one has free. Ask for larger "
        "nodes, or delete {} and set the memory limit to what every node has.",
        quotePath(open.folder())));
  }
  open.openDraft(journal, head);
  JobRun(prepared, open.planOf(planner, head.tiling), planner.costOf(head.tiling), devices,
         observer)
      .compute(pieces, std::ssize(pieces), journal);
}

void finishSharedJob(const FileJob& job, const Observer& observer) {
  const OpenJob open(job);
  if (open.output() == JobState::Output::Current &&
      (job.ifExists == IfExists::Refuse || !open.earlierHead())) {
    Journal(open.folder(), FileLock::Kind::Sole).clear();
    return;
  }
  const JournalHead head = open.sharedHead();
  Journal journal(open.folder(), FileLock::Kind::Sole);
  journal.keepFolder();
  open.openDraft(journal, head);
  if (const auto missing = journal.verify(head.tiling, observer.stop); !missing.empty()) {
    throw Error(fmt::format("{} of the {} pieces of {} are missing or damaged. Run the job again.",
                            missing.size(), open.piecesOf(head.tiling), quotePath(job.output)));
  }
  open.finish(journal, head, observer);
}

std::optional<AutoChoice> choiceAt(const std::filesystem::path& path) {
  try {
    const std::optional<JournalHead> head = readJournalHead(path);
    return head ? choiceOf(head) : choiceIn(provenanceAt(path));
  } catch (const Error&) {
    return std::nullopt;
  }
}

JobState stateOf(const FileJob& job) {
  const OpenJob open(job);
  JobState state = open.state();
  if (const std::optional<JournalHead> head = open.earlierHead()) {
    state.choice = choiceOf(head);
    state.shared = head->shared;
    state.pieces = open.piecesOf(head->tiling);
    state.missing = piecesNotIn(open.folder(), state.pieces);
  }
  return state;
}

}  // namespace limpid
