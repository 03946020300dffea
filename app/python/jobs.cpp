#include "app/python/jobs.h"

#include <fmt/format.h>

#include "core/base/controls.h"
#include "core/base/text.h"
#include "core/engine/job_run.h"
#include "core/engine/raw_stack.h"
#include "core/image/computed_source.h"
#include "core/io/opened_stack.h"
#include "core/io/output_names.h"
#include "core/quality/auto/job_choice.h"
#include "core/quality/fit/psf_jobs.h"
#include "core/quality/job_report.h"
#include "core/recipe/psf/sources.h"
#include "core/recipe/resolve.h"

namespace limpid::python {
namespace {

std::optional<int> gpuOf(const Source& stack) {
  const auto* array = dynamic_cast<const ArrayStack*>(&stack);
  return array ? array->gpu() : std::nullopt;
}

/// Work on an array goes to its GPU, unless another is named.
Request besideArray(Request request, const Source& stack) {
  std::string& device = request.placement.device;
  if (const std::optional<int> gpu = gpuOf(stack)) {
    device = device == "auto" || device == "cuda" ? fmt::format("cuda:{}", *gpu) : device;
    request.placement.isResident = true;
  }
  return request;
}

std::int64_t bytesOf(const StackInfo& stack) {
  return stack.frameBytes() * stack.frameCount();
}

SharedSource toStack(const MadePsfs& made, const Observer& observer) {
  std::ranges::for_each(notesOf(made.psfs), observer.note);
  return stackOfPsfs(made.psfs, made.recipe);
}

}  // namespace

Job::Job(Request request, const SharedSource& stack)
    : request_(besideArray(std::move(request), *stack)) {
  job_ = {.recipe = request_.recipeFor(stack->info()),
          .ifExists = request_.ifExists,
          .seed = request_.seed,
          .source = stack};
  job_.recipe.reading = {};
  if (const auto* file = dynamic_cast<const OpenedStack*>(stack.get())) {
    job_.input = file->path;
    job_.recipe.reading = file->reading;
  }
  channelsToChooseFor(job_);
  files_ = contentsOf(*stack).files;
  std::ranges::copy(filesReadBy(job_.recipe), std::back_inserter(files_));
  if (!gpuOf(*stack)) {
    request_.placement.resultBytes =
        std::min(bytesOf(limpid::resultInfo(stack->info(), job_.recipe)), availableHostMemory());
  }
}

StackInfo Job::resultInfo(const SharedSource& stack) const {
  StackInfo result =
      series_ ? series_->resultFor(stack->info()) : limpid::resultInfo(stack->info(), job_.recipe);
  if (const std::int64_t room = gpuOf(*stack) ? INT64_MAX : availableHostMemory();
      bytesOf(result) > room) {
    throw OutOfMemory(
        fmt::format("The result needs {} of memory, and {} is free. Take a part ({}) or a time "
                    "point at a time, or let the command line write it straight to a file.",
                    formatBytes(bytesOf(result)), formatBytes(room), controlFor("region")));
  }
  return result;
}

PreparedJob Job::prepare(DeviceQueue& devices, const Observer& observer) {
  if (request_.command == "deconvolve") {
    std::ranges::for_each(request_.given.notesOnOptics(job_.recipe, job_.source->info()),
                          observer.note);
  }
  if (needsChoice(job_)) {
    chooseAfresh(job_, devices, observer);
  }
  const Recipe chosen = withChoice(job_.recipe, job_.choice.value_or(AutoChoice()),
                                   solverInfo(job_.source->info(), job_.recipe));
  PreparedJob prepared(job_.source, chosen, devices.placement(), observer, job_.psfs,
                       job_.pipeline);
  prepared.choice = job_.choice;
  job_.psfs = prepared.psfs;
  job_.pipeline = prepared.pipeline;
  return prepared;
}

Task::Work Job::run(const std::shared_ptr<ArrayStack>& result) {
  return [this, self = shared_from_this(), result](const Observer& observer) {
    std::optional<JobReport> report;
    if (request_.report) {
      report.emplace(*request_.report, job_, files_);
    }
    inTurn(request_.placement.device, request_.threads, observer.stop, [&] {
      DeviceQueue devices(request_.placement);
      const PreparedJob prepared = prepare(devices, observer);
      std::vector<Note> notes;
      const auto keep = [&](const Note& note) { observer.note(notes.emplace_back(note)); };
      runPrepared(prepared, recordedRecipe(prepared), devices, *result,
                  {observer.stop, observer.progress, keep});
      if (report) {
        report->write(studyOf(job_, devices, observer), job_, result, std::move(notes), observer);
      }
    });
    rememberRawStack(job_.input);
    return nullptr;
  };
}

Task::Work Job::beginSeries() {
  refuseStepsAcrossTime(job_.recipe);
  return [this, self = shared_from_this()](const Observer& observer) {
    request_.placement.resultBytes /= job_.source->info().timePoints;
    inTurn(request_.placement.device, request_.threads, observer.stop, [&] {
      DeviceQueue& devices = devices_.emplace(request_.placement);
      series_.emplace(prepare(devices, observer), devices, observer);
    });
    job_ = {.recipe = job_.recipe};
    return nullptr;
  };
}

Task::Work Job::runNext(const SharedSource& next, const std::shared_ptr<ArrayStack>& result) {
  return [this, self = shared_from_this(), next, result](const Observer& observer) {
    inTurn(request_.placement.device, request_.threads, observer.stop, [&] {
      residence_ = result->residence();
      series_->run(next, *result, observer);
    });
    return nullptr;
  };
}

Task::Work generatePsf(const Request& request, const SharedSource& like) {
  return [=](const Observer& observer) {
    return toStack(generateForFile(request.given.recipe(), like.get(), observer), observer);
  };
}

Task::Work extractPsf(const Request& request, const std::filesystem::path& beads) {
  return [=](const Observer& observer) {
    return toStack(extractForFile(request.given.recipe(), beads, observer), observer);
  };
}

Task::Work fitPsfTo(const Request& request, const SharedSource& stack) {
  return [request = besideArray(request, *stack), stack](const Observer& observer) {
    MadePsfs made;
    inTurn(request.placement.device, request.threads, observer.stop, [&] {
      made = fitForFile(request.given.recipe(), stack, request.showsBeads, request.placement.device,
                        observer);
    });
    return toStack(made, observer);
  };
}

Task::Work saveStack(const Request& request, const SharedSource& stack,
                     const std::filesystem::path& path,
                     const std::vector<std::filesystem::path>& inputs) {
  return [=](const Observer& observer) {
    refuseInputAsOutput(path, inputs, stack.get());
    Writing writing = request.writing;
    writing.uint16 = writing.uint16 || contentsOf(*stack).hasOneScale();
    const StackInfo info = withVoxelSize(stack->info(), request.given.recipe().voxelSize);
    copyStack(*stack, *createStack(path, info, request.ifExists, writing, observer.stop), observer);
    return nullptr;
  };
}

}  // namespace limpid::python
