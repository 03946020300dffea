#include "core/engine/resuming/fingerprint.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>
#include <utility>

#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/io/checksum.h"
#include "core/io/contents.h"
#include "core/io/stamp.h"
#include "core/recipe/recipe_json.h"
#include "core/steps/step_kind.h"

namespace limpid {

namespace fs = std::filesystem;

namespace {

std::uint32_t checksumOfText(const std::string& text) {
  return checksumOf(std::as_bytes(std::span(text)));
}

/// Not what a file manager leaves in a folder, nor the labels that a viewer adds to a store.
bool isPartOfArray(const std::string& name) {
  return name.starts_with(".z") || name == "zarr.json" || name == "c" || name.starts_with("c.") ||
         name.find_first_not_of("0123456789.") == std::string::npos;
}

bool isVisible(const std::string& name) {
  return !name.starts_with('.') && name != "Thumbs.db";
}

constexpr std::size_t kMembersSampled = 16;
constexpr std::int64_t kBlocksOfMember = 4;

/// A folder's files whose names have the lowest checksums: a spread that no order of listing sways.
using SampledFiles = std::map<std::pair<std::uint32_t, fs::path>, fs::path>;

/// Of names, sizes and times of change. A sum, because a folder lists its files in any order.
std::uint64_t sumOfStamps(const fs::path& path, const fs::path& name,
                          bool (*counts)(const std::string&), SampledFiles& sampled) {
  std::error_code absent;
  if (!fs::is_directory(path, absent)) {
    sampled[{checksumOfText(pathToText(name)), name}] = path;
    if (sampled.size() > kMembersSampled) {
      sampled.erase(std::prev(sampled.end()));
    }
    const Stamp stamp = stampOf({path});
    return checksumOfText(fmt::format("{} {} {}", pathToText(name), stamp.bytes,
                                      stamp.latest.time_since_epoch().count()));
  }
  std::uint64_t sum = 0;
  for (const fs::path& entry : fs::directory_iterator(path, absent)) {
    sum += counts(pathToText(entry.filename()))
               ? sumOfStamps(entry, name / entry.filename(), counts, sampled)
               : 0;
  }
  return sum;
}

/// Of evenly spaced blocks. Files from one archive can agree in name, size and time.
std::uint32_t checksumOfSample(const fs::path& path, std::int64_t blocks) {
  constexpr std::int64_t kBlockBytes = 4096;
  std::error_code noFile;
  const auto size = static_cast<std::int64_t>(fs::file_size(path, noFile));
  std::ifstream file(path, std::ios::binary);
  std::string sample;
  for (std::int64_t at = 0; !noFile && at < size; at += std::max(kBlockBytes, size / blocks)) {
    sample.resize(sample.size() + kBlockBytes);
    file.seekg(at).read(&sample[sample.size() - kBlockBytes], kBlockBytes);
  }
  return checksumOfText(sample);
}

/// Of a file or a folder, with about `blocks` blocks of its bytes.
std::string stampOfFile(const fs::path& file, std::int64_t blocks,
                        bool (*counts)(const std::string&) = isVisible) {
  SampledFiles sampled;
  std::string stamp = fmt::format("{} ", sumOfStamps(file, file.filename(), counts, sampled));
  for (const auto& [name, member] : sampled) {
    const std::int64_t share = std::max(blocks / std::ssize(sampled), kBlocksOfMember);
    stamp += fmt::format("{} ", blocks > 0 ? checksumOfSample(member, share) : 0);
  }
  return stamp;
}

std::string stampsOfStack(const Contents& input) {
  constexpr std::int64_t kBlocksOfStack = 16;
  if (!input.array.empty()) {
    // With a last slash, the folder's own name does not count.
    return stampOfFile(input.array / "", kBlocksOfStack, isPartOfArray) +
           stampOfFile(input.array.parent_path() / ".zattrs", 0) +
           stampOfFile(input.array.parent_path() / "zarr.json", 0);
  }
  const std::size_t stride = input.files.size() / kMembersSampled + 1;
  std::string stamps;
  for (std::size_t index = 0; index < input.files.size(); ++index) {
    const bool sampled = index % stride == 0 || index + 1 == input.files.size();
    stamps += stampOfFile(input.files[index], index == 0 ? kBlocksOfStack
                                              : sampled  ? kBlocksOfMember
                                                         : 0);
  }
  return stamps;
}

std::string stampsOfOthers(const Recipe& recipe) {
  constexpr std::int64_t kBlocksOfOthers = 1024;
  std::string stamps;
  for (const fs::path& file : filesReadBy(recipe)) {
    stamps += stampOfFile(file, kBlocksOfOthers);
  }
  return stamps;
}

std::string digestOf(const std::string& text) {
  return fmt::format("{:08x}", checksumOfText(text));
}

std::string digestOfStack(const std::string& stamps, const Contents& input) {
  return digestOf(fmt::format("{}{}", stamps, input.chosenSeries));
}

std::string digestOfPlace(const Contents& input, const fs::path& output) {
  if (input.files.empty()) {
    return {};
  }
  const fs::path folder = truePath(input.files.front().parent_path());
  const fs::path way = folder.lexically_relative(truePath(output).parent_path());
  return digestOf(pathToText(way.empty() ? folder : way)).substr(0, 4);
}

}  // namespace

std::string Fingerprint::toJson() const {
  return nlohmann::json{{"recipe", recipe}, {"inputs", inputs}, {"stack", stack}, {"place", place}}
      .dump();
}

Fingerprint fingerprintOf(const Source& source, const Recipe& recipe, Writing writing,
                          const fs::path& output, bool sharesChoice) {
  const Contents& input = contentsOf(source);
  const std::string ofStack = stampsOfStack(input);
  return {recipeFingerprint(recipe, writing, sharesChoice),
          digestOf(ofStack + stampsOfOthers(recipe)), digestOfStack(ofStack, input),
          digestOfPlace(input, output)};
}

std::string stackFingerprint(const Source& source) {
  return digestOfStack(stampsOfStack(contentsOf(source)), contentsOf(source));
}

std::string recipeFingerprint(const Recipe& recipe, Writing writing, bool sharesChoice) {
  Recipe anywhere = recipe;
  // A recipe's paths are written whole. MinGW would put the current drive before the first.
  const fs::path shared("//any/folder");
  const fs::path folder = shared.is_absolute() ? shared : "X:/any/folder";
  const auto dropFolder = [&](fs::path& path) { path = folder / path.filename(); };
  std::ranges::for_each(anywhere.psfs, dropFolder);
  visitFiles(anywhere.before, dropFolder);
  visitFiles(anywhere.after, dropFolder);
  return digestOf(fmt::format("{} {} {}{}", recipeToJson(anywhere), writing.compress,
                              writing.uint16, sharesChoice ? " shared" : ""));
}

std::string searchFingerprint(Recipe recipe, std::string_view group) {
  recipe.reading = {};
  recipe.region.reset();
  return digestOf(
      fmt::format("{} {} {}", recipeFingerprint(recipe, {}), stampsOfOthers(recipe), group));
}

std::optional<Fingerprint> fingerprintIn(const std::string& provenance) {
  try {
    const nlohmann::json found = nlohmann::json::parse(provenance).at("run").at(kFingerprintKey);
    return Fingerprint{found.at("recipe"), found.at("inputs"), found.value("stack", ""),
                       found.value("place", "")};
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace limpid
