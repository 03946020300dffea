#include "core/engine/raw_stack.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/errors.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/engine/resuming/fingerprint.h"
#include "core/io/checksum.h"
#include "core/io/seen_files.h"
#include "core/io/stack_file.h"
#include "core/recipe/recipe_file.h"
#include "core/recipe/recipe_json.h"
#include "core/recipe/resolve.h"
#include "core/steps/kinds/crop.h"

namespace limpid {
namespace {

constexpr const char* kRawFolders = "raw-folders";

std::string shapeSignature(const StackInfo& stack) {
  const std::string text =
      fmt::format("{} {} {}", formatExtent(stack.extent), stack.channels, stack.timePoints);
  return fmt::format("{:08x}", checksumOf(std::as_bytes(std::span(text))));
}

/// What a result says of its raw stack.
class RawDescription {
 public:
  explicit RawDescription(const std::filesystem::path& result)
      : result_(openStack(result)->info()), recipe_(loadRecipe(result)) {
    const auto record = nlohmann::json::parse(result_.provenance, nullptr, false);
    if (const nlohmann::json::json_pointer place(std::string("/run/") + kRawKey);
        record.contains(place) && record[place].is_string()) {
      signature_ = record[place].get<std::string>();
    }
    if (recipe_.region) {
      recipe_.after.emplace_back(step::Crop{std::exchange(recipe_.region, {})});
    }
    recipe_.fitPsf = recipe_.fitPsf == false ? recipe_.fitPsf : std::nullopt;
  }

  const Recipe& recipe() const { return recipe_; }

  RawStack open(const std::filesystem::path& stack) const {
    return {std::filesystem::absolute(stack), openVolume(stack, recipe_.reading), recipe_};
  }

  /// A result without a signature may still have the fingerprint of its stack's files.
  bool identifies(const Source& raw) const {
    if (signature_.empty()) {
      const std::optional<Fingerprint> fingerprint = fingerprintIn(result_.provenance);
      return fingerprint && fingerprint->stack == stackFingerprint(raw);
    }
    return signature_.starts_with(shapeSignature(raw.info())) && signature_ == rawSignature(raw);
  }

  bool allows(const Source& raw) const {
    return fits(raw) && (signature_.empty() || identifies(raw));
  }

  /// By its metadata alone.
  bool fits(const Source& raw) const {
    try {
      const StackInfo output = outputInfo(raw.info(), recipe_);
      return shapeSignature(output) == shapeSignature(result_) && hasScaleOfResult(output) &&
             raw.info().provenance != result_.provenance;
    } catch (const UsageError&) {
      return false;
    }
  }

 private:
  /// A copy with another calibration has the same voxels.
  bool hasScaleOfResult(const StackInfo& output) const {
    constexpr double kRounding = 1e-3;
    return std::ranges::all_of(kAxes, [&](int axis) {
      const std::optional<double> own = result_.voxelSize[axis];
      const std::optional<double> other = output.voxelSize[axis];
      return !own || !other || result_.extent[axis] == 1 || std::abs(*own / *other - 1) < kRounding;
    });
  }

  StackInfo result_;
  Recipe recipe_;
  std::string signature_;
};

std::vector<std::filesystem::path> entriesOfFolder(const std::filesystem::path& folder) {
  constexpr std::size_t kMostEntries = 100'000;
  std::vector<std::filesystem::path> entries;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry(folder, unreadable);
       entry != std::filesystem::directory_iterator() && entries.size() < kMostEntries;
       entry.increment(unreadable)) {
    entries.push_back(*entry);
  }
  std::ranges::sort(entries);
  return entries;
}

std::vector<std::filesystem::path> foldersToSearch(const std::filesystem::path& result) {
  constexpr std::size_t kMostFolders = 80;
  const std::filesystem::path own = truePath(result).parent_path();
  std::vector<std::filesystem::path> folders{own, own.parent_path()};
  std::ranges::copy(placesSeen(kRawFolders), std::back_inserter(folders));
  for (const std::filesystem::path& entry : entriesOfFolder(own.parent_path())) {
    if (std::error_code unknown;
        folders.size() < kMostFolders && is_directory(entry, unknown) && !isZarrName(entry)) {
      folders.push_back(entry);
    }
  }
  return folders;
}

/// Those whose name the result's starts with come first, longest first, and then the nearest
/// others.
std::vector<std::filesystem::path> rawCandidates(const std::filesystem::path& result,
                                                 const Reading& reading) {
  constexpr std::size_t kMostUnrelated = 300;
  const std::string name = pathToText(result.filename());
  std::vector<std::filesystem::path> namesakes;
  std::vector<std::filesystem::path> others;
  std::set<std::filesystem::path> seen;
  for (const std::filesystem::path& folder : foldersToSearch(result)) {
    if (!seen.insert(folder).second) {
      continue;
    }
    if (!reading.names.empty()) {
      namesakes.push_back(folder);
    }
    for (const std::filesystem::path& entry : entriesOfFolder(folder)) {
      std::error_code unknown;
      const bool isStack =
          hasStackExtension(entry) && (isZarrName(entry) || is_regular_file(entry, unknown));
      if (name.starts_with(pathToText(stackStem(entry))) &&
          (isStack || is_directory(entry, unknown))) {
        namesakes.push_back(entry);
      } else if (isStack && others.size() < kMostUnrelated) {
        others.push_back(entry);
      }
    }
  }
  std::ranges::stable_sort(namesakes, std::greater(), [](const std::filesystem::path& each) {
    return stackStem(each).native().size();
  });
  namesakes.insert(namesakes.end(), others.begin(), others.end());
  return namesakes;
}

}  // namespace

std::string rawSignature(const Source& raw) {
  constexpr std::int64_t kSide = 256;
  constexpr std::int64_t kMostChannels = 8;
  const StackInfo& stack = raw.info();
  const Index3 extent{std::min(stack.extent.x, kSide), std::min(stack.extent.y, kSide), 1};
  const Index3 rest = stack.extent - extent;
  std::set<std::pair<std::int64_t, std::int64_t>> frames{
      {stack.timePoints - 1, stack.channels - 1}};
  for (std::int64_t channel = 0; channel < std::min(stack.channels, kMostChannels); ++channel) {
    frames.emplace(0, channel);
  }
  std::string signature = shapeSignature(stack);
  for (const auto& [time, channel] : frames) {
    const Volume sample =
        toFloat(readVolume(raw, {time, channel}, {{rest.x / 2, rest.y / 2, rest.z / 2}, extent}));
    signature += fmt::format("{:08x}", checksumOf(sample.bytes()));
  }
  return signature;
}

void rememberRawStack(const std::filesystem::path& stack) {
  if (!stack.empty()) {
    rememberPlace(kRawFolders, truePath(stack).parent_path());
  }
}

bool isSolvedResult(const StackInfo& stack) {
  const auto record = nlohmann::json::parse(stack.provenance, nullptr, false);
  const nlohmann::json::json_pointer levels("/run/frames");
  return record.contains(levels) && !record[levels].empty();
}

RawStack openRawStack(const std::filesystem::path& stack, const std::filesystem::path& result) {
  const RawDescription wanted(result);
  RawStack raw = wanted.open(stack);
  if (!wanted.allows(*raw.source)) {
    throw Error(fmt::format("{} was not made from {}: the voxels or their size differ.",
                            quotePath(result), quotePath(stack)));
  }
  rememberRawStack(stack);
  return raw;
}

std::optional<RawStack> findRawStack(const std::filesystem::path& result,
                                     const std::stop_token& stop) {
  const RawDescription wanted(result);
  for (const std::filesystem::path& candidate : rawCandidates(result, wanted.recipe().reading)) {
    throwIfCancelled(stop);
    try {
      if (RawStack raw = wanted.open(candidate);
          wanted.fits(*raw.source) && wanted.identifies(*raw.source)) {
        return raw;
      }
    } catch (const Error&) {
      continue;  // Then it is not the one.
    }
  }
  return std::nullopt;
}

std::shared_ptr<const Source> inResultGeometry(const RawStack& raw, const Placement& placement,
                                               const Observer& observer) {
  const std::shared_ptr<const Pipeline> pipeline =
      fitPipeline(raw.source, raw.recipe, placement, observer);
  return {pipeline, pipeline->rawSource().get()};
}

}  // namespace limpid
