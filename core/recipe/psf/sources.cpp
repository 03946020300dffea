#include "core/recipe/psf/sources.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/controls.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/image/memory_stack.h"
#include "core/io/stack_file.h"
#include "core/psf/bead_crop.h"
#include "core/psf/bead_vetting.h"
#include "core/psf/distil.h"
#include "core/psf/light.h"
#include "core/psf/otf/otf_psf.h"
#include "core/recipe/advice/advice.h"
#include "core/recipe/channels.h"
#include "core/recipe/psf/generated.h"
#include "core/recipe/psf/light_share.h"
#include "core/recipe/psf/optics.h"
#include "core/recipe/psf/widths.h"
#include "core/recipe/voxel_checks.h"

namespace limpid {
namespace {

PreparedPsf fromBeads(Volume field, const Recipe& recipe, const StackInfo& stack,
                      const std::stop_token& stop) {
  const VoxelSize own = field.voxelSize();
  const VoxelSize wanted = voxelSizeFor(recipe, stack.voxelSize);
  field.setVoxelSize(voxelSizeFor({.voxelSize = own}, wanted));
  PreparedPsf psf = distilPsf(field, {recipe.psfModel.beadDiameter, recipe.psfModel.size}, stop);
  checkRoomForCone(psf.kernel, stack.extent, psf.notes);
  psf.kernel.setVoxelSize(own);
  PreparedPsf fitted = preparePsf(psf.kernel, stack.extent, wanted);
  psf.kernel = std::move(fitted.kernel);
  psf.lightShare = fitted.lightShare;
  psf.notes.insert(psf.notes.end(), fitted.notes.begin(), fitted.notes.end());
  return psf;
}

/// Empty unless the image holds several beads that agree, and nothing else.
std::optional<PreparedPsf> fromLikeBeads(const Volume& image, const Recipe& recipe,
                                         const StackInfo& stack, const std::stop_token& stop) {
  constexpr std::size_t kFewestToAgree = 3;
  try {
    PreparedPsf psf = fromBeads(toFloat(image), {.voxelSize = recipe.voxelSize}, stack, stop);
    const auto isUsed = [](const Bead& bead) { return bead.verdict == BeadVerdict::Used; };
    if (psf.beads.size() < kFewestToAgree || !std::ranges::all_of(psf.beads, isUsed)) {
      return std::nullopt;
    }
    psf.notes.push_back(
        {Note::Topic::Psf,
         fmt::format(
             "The PSF file shows {} like beads whose light overlaps, so their mean is used, "
             "as with {}.",
             psf.beads.size(), controlFor("psf-beads")),
         true});
    return psf;
  } catch (const Error&) {
    throwIfCancelled(stop);
    return std::nullopt;
  }
}

PreparedPsf fromRecording(const Volume& image, const Recipe& recipe, const StackInfo& stack,
                          Vetting vetting, const std::stop_token& stop) {
  const VoxelSize wanted = voxelSizeFor(recipe, stack.voxelSize);
  try {
    return preparePsf(image, stack.extent, wanted, Vetting::Refuse);
  } catch (const JoinedObjects&) {
    if (std::optional<PreparedPsf> mean = fromLikeBeads(image, recipe, stack, stop)) {
      return std::move(*mean);
    }
    if (vetting == Vetting::Refuse) {
      throw;
    }
  } catch (const Error&) {
    if (vetting == Vetting::Refuse) {
      throw;
    }
  }
  return preparePsf(image, stack.extent, wanted, vetting);
}

PreparedPsf fromImage(const Volume& image, double savedShare, const Recipe& recipe,
                      const StackInfo& stack, Vetting vetting, const std::stop_token& stop) {
  const std::optional<Volume> behindOtf = psfFromOtf(image);
  const Volume& psf = behindOtf ? *behindOtf : image;
  PreparedPsf prepared =
      recipe.psfAsIs ? normalisePsf(psf) : fromRecording(psf, recipe, stack, vetting, stop);
  if (!recipe.psfAsIs && stack.extent.z != 1) {
    prepared.lightShare *= savedShare;
  }
  if (behindOtf) {
    prepared.notes.insert(prepared.notes.begin(), otfVoxelSizeNote(image));
  }
  if (recipe.psfModel != PsfModelSettings()) {
    prepared.notes.push_back(
        {Note::Topic::Psf, "The settings for a model or for beads do not apply to this file."});
  }
  return prepared;
}

/// The remedies in a reader's warnings name settings, and those apply to the stack alone.
PreparedPsf withReadingWarnings(PreparedPsf psf, const std::filesystem::path& path,
                                const StackInfo& file) {
  for (const Note& note : file.notes) {
    if (note.warning) {
      const std::string_view remedy = note.setting.empty()
                                          ? ""
                                          : remedyFor(
                                                " That setting applies to the stack; to mend a PSF "
                                                "file, give it to limpid convert.",
                                                " That applies to the stack; to mend a PSF file, "
                                                "open it as a stack and save a copy.");
      psf.notes.push_back(
          {Note::Topic::Psf, fmt::format("{}: {}{}", quotePath(path), note.text, remedy), true});
    }
  }
  return psf;
}

/// Which of the file's volumes is for `channel` of the stack.
std::int64_t volumeFor(std::int64_t channel, const std::filesystem::path& path,
                       const StackInfo& file, bool alone, const StackInfo& stack) {
  const std::optional<std::size_t> place = placeOfChannel(file.channels, stack, channel);
  if (file.timePoints > 1 || !place || (file.channels > 1 && !alone)) {
    throw Error(fmt::format(
        "The PSF {} holds {} volumes, as channels or time points. It must hold one volume, or one "
        "for each of the stack's channels. If its planes are mislabelled, correct that in Fiji's "
        "Image > Properties.",
        quotePath(path), file.frameCount()));
  }
  return static_cast<std::int64_t>(*place);
}

/// A placeholder does harm only where the PSF would be resampled by it, or a bead's size
/// is taken out.
void refusePlaceholders(const std::filesystem::path& path, const StackInfo& file,
                        const Recipe& recipe, const StackInfo& stack) {
  const VoxelSize& own = file.voxelSize;
  const VoxelSize wanted = voxelSizeFor(recipe, stack.voxelSize);
  const bool resampled = own.x && wanted.x && (own.x != wanted.x || own.y != wanted.y);
  if (!resampled && !(recipe.psfModel.fromBeads && recipe.psfModel.beadDiameter > 0)) {
    return;
  }
  if (resampled || !own.x) {
    refusePlaceholderPixels(stack, recipe);
  }
  // A stack with the same pixels vouches for them, once its own are confirmed.
  if (hasPlaceholderPixels(file) &&
      (resampled || !wanted.x || hasPlaceholderPixels(stack, recipe))) {
    throw Error(fmt::format(
        "The PSF {} states pixels of exactly 1 um, which programs write when they do not know. "
        "State its true voxel size: {}",
        quotePath(path), howToStateVoxelSize()));
  }
}

void reversePlanes(Volume& image) {
  const std::span<std::byte> bytes = image.bytes();
  const std::size_t plane = bytes.size() / image.extent().z;
  for (std::size_t low = 0, high = bytes.size() - plane; low < high; low += plane, high -= plane) {
    std::ranges::swap_ranges(bytes.subspan(low, plane), bytes.subspan(high, plane));
  }
}

/// Without a channel, it is for all of them.
PreparedPsf fromFile(const Source& file, const std::filesystem::path& path, const Recipe& recipe,
                     const StackInfo& stack, std::optional<std::int64_t> channel, Vetting vetting,
                     const std::stop_token& stop) {
  const StackInfo& info = file.info();
  const std::int64_t volume =
      volumeFor(channel.value_or(0), path, info, recipe.psfs.size() == 1, stack);
  if (!recipe.psfAsIs) {
    // A PSF that states its own size shows whether a large one is in the wrong unit.
    requirePlausibleVoxels(stack, recipe,
                           info.voxelSize.x ? LargeVoxels::IfConfirmed : LargeVoxels::Refused);
    refusePlaceholders(path, info, recipe, stack);
  }
  Volume image = readVolume(file, {.channel = volume}, wholeBox(info.extent), stop);
  const bool runsOtherWay = !recipe.psfAsIs && info.scan.nearsCoverslip &&
                            stack.scan.nearsCoverslip == !*info.scan.nearsCoverslip;
  if (runsOtherWay) {
    reversePlanes(image);
  }
  try {
    PreparedPsf psf = recipe.psfModel.fromBeads ? fromBeads(std::move(image), recipe, stack, stop)
                                                : fromImage(image, recordedLightShare(info, volume),
                                                            recipe, stack, vetting, stop);
    if (!recipe.psfAsIs) {
      requireWidthsToFitOptics(psf.kernel, info.voxelSize, recipe, stack, channel);
    }
    if (runsOtherWay) {
      psf.notes.push_back({Note::Topic::Psf,
                           "The files say that the PSF and the stack were scanned in opposite "
                           "directions, so the PSF was turned over."});
    }
    noteLightShare(psf);
    return withReadingWarnings(std::move(psf), path, info);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", quotePath(path), error.what()));
  }
}

}  // namespace

bool hasPsf(const Recipe& recipe, const StackInfo& stack) {
  try {
    return !recipe.psfs.empty() ||
           (!recipe.psfModel.fromBeads && missingOptics(recipe, stack).empty());
  } catch (const UsageError&) {
    return true;  // The optics are given but do not fit, as loadPsfs() will say.
  }
}

PreparedPsfs loadPsfs(const Recipe& recipe, const StackInfo& stack, const std::stop_token& stop) {
  if (!recipe.psfs.empty()) {
    return readPsfs(recipe, stack, stop);
  }
  if (recipe.psfModel.fromBeads) {
    throw UsageError("A stack of beads is needed. Give it with " + controlFor("psf") + ".");
  }
  return generatePsfs(recipe, stack, stop);
}

PreparedPsfs readPsfs(const Recipe& recipe, const StackInfo& stack, const std::stop_token& stop,
                      Vetting vetting) {
  const std::vector<bool> needed = channelsNeedingPsf(recipe, stack);
  PreparedPsfs psfs(stack.channels);
  std::shared_ptr<const PreparedPsf> shared;
  for (std::int64_t channel = 0; channel < stack.channels; ++channel) {
    if (!needed[channel] || shared) {
      psfs[channel] = needed[channel] ? shared : nullptr;
      continue;
    }
    const std::optional<std::size_t> place = placeOfChannel(recipe.psfs.size(), stack, channel);
    if (!place) {
      throw UsageError(fmt::format(
          "{} PSFs are given, and the stack has {}. Give one for all channels, or one for each.",
          recipe.psfs.size(), counted(stack.channels, "channel")));
    }
    const std::filesystem::path& path = recipe.psfs[*place];
    const std::unique_ptr<Source> file = openVolume(path);
    const bool forAll = recipe.psfs.size() == 1 && file->info().channels == 1;
    psfs[channel] = std::make_shared<PreparedPsf>(fromFile(
        *file, path, recipe, stack, forAll ? std::nullopt : std::optional(channel), vetting, stop));
    shared = forAll ? psfs[channel] : nullptr;
  }
  return psfs;
}

PreparedPsfs extractPsfs(const Recipe& recipe, const Observer& observer) {
  const std::filesystem::path& path = recipe.psfs.front();
  const std::unique_ptr<Source> source = openVolume(path, recipe.reading);
  const StackInfo& info = source->info();
  std::ranges::for_each(info.notes, observer.note);
  if (recipe.psfModel.beadDiameter > 0) {
    requireVoxelsForLengths(info, recipe);
  }
  if (info.timePoints > 1) {
    observer.note({Note::Topic::Psf, "Only the first time point's beads are used.", true});
  }
  PreparedPsfs psfs;
  for (std::int64_t channel = 0; channel < info.channels; ++channel) {
    Volume field = readVolume(*source, {.channel = channel}, wholeBox(info.extent), observer.stop);
    field.setVoxelSize(voxelSizeFor(recipe, info.voxelSize));
    try {
      PreparedPsf psf =
          distilPsf(field, {recipe.psfModel.beadDiameter, recipe.psfModel.size}, observer.stop);
      checkRoomForCone(psf.kernel, info.extent, psf.notes);
      psfs.push_back(std::make_shared<PreparedPsf>(std::move(psf)));
    } catch (const Error& error) {
      throw Error(fmt::format("{}{}: {}", quotePath(path),
                              info.channels > 1 ? fmt::format(", channel {}", channel + 1) : "",
                              error.what()));
    }
  }
  return psfs;
}

PreparedPsfs withoutRepeats(const PreparedPsfs& psfs) {
  std::set distinct(psfs.begin(), psfs.end());
  distinct.erase(nullptr);
  return distinct.size() == 1 ? PreparedPsfs{*distinct.begin()} : psfs;
}

std::vector<Note> notesOf(const PreparedPsfs& psfs) {
  const PreparedPsfs each = withoutRepeats(psfs);
  return notesByChannel(std::ssize(each), [&](std::int64_t channel) {
    return each[channel] ? each[channel]->notes : std::vector<Note>();
  });
}

std::unique_ptr<Source> stackOfPsfs(PreparedPsfs psfs, const Recipe& recipe) {
  psfs = withoutRepeats(psfs);
  StackInfo info{.channels = std::ssize(psfs)};
  for (const auto& psf :
       psfs | std::views::filter([](const auto& one) { return one != nullptr; })) {
    info.voxelSize = psf->kernel.voxelSize();
    for (const int axis : kAxes) {
      info.extent[axis] = std::max(info.extent[axis], psf->kernel.extent()[axis]);
    }
  }
  auto stack = std::make_unique<MemoryStack>(info);
  Volume zeros(info.extent);
  std::ranges::fill(zeros.voxels(), 0.0F);
  for (std::int64_t channel = 0; channel < info.channels; ++channel) {
    stack->write({.channel = channel}, {}, zeros);
    if (const auto& psf = psfs[channel]) {
      stack->write({.channel = channel}, middleOf(info.extent) - middleOf(psf->kernel.extent()),
                   psf->kernel);
    }
  }
  RunRecord record{.device = "CPU", .notes = notesOf(psfs)};
  recordLightShares(psfs, record);
  stack->finish(provenanceToJson(recipe, record));
  return stack;
}

}  // namespace limpid
