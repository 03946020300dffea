#include "core/job/engine/fingerprint.h"

#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/io/checksum.h"
#include "core/io/contents.h"
#include "core/job/recipe_json.h"
#include "core/job/step_fields.h"
#include "core/job/step_kinds.h"

namespace limpid {
namespace {

std::uint32_t checksumOfText(const std::string& text) {
  return checksumOf(std::as_bytes(std::span(text)));
}

/// A sum, because a folder lists its files in any order.
std::uint64_t stampOf(const std::filesystem::path& path, const std::filesystem::path& name) {
  namespace fs = std::filesystem;
  std::error_code absent;
  if (!fs::is_directory(path, absent)) {
    const auto changed = fs::last_write_time(path, absent).time_since_epoch().count();
    return checksumOfText(
        fmt::format("{} {} {}", pathToText(name), fs::file_size(path, absent), changed));
  }
  std::uint64_t sum = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, absent)) {
    sum += stampOf(entry.path(), name / entry.path().filename());
  }
  return sum;
}

}  // namespace

std::string Fingerprint::toJson() const {
  return nlohmann::json{{"recipe", recipe}, {"inputs", inputs}}.dump();
}

Fingerprint fingerprintOf(const Source& source, const Recipe& recipe, Writing writing) {
  std::vector<std::filesystem::path> files = contentsOf(source).files;
  std::ranges::copy(filesReadBy(recipe), std::back_inserter(files));
  std::string stamps;
  for (const std::filesystem::path& file : files) {
    stamps += fmt::format("{} ", stampOf(file, file.filename()));
  }

  Recipe anywhere = recipe;
  const auto dropFolder = [](std::filesystem::path& path) { path = path.filename(); };
  std::ranges::for_each(anywhere.psfs, dropFolder);
  visitFiles(anywhere.before, dropFolder);
  visitFiles(anywhere.after, dropFolder);
  const std::string settings =
      fmt::format("{} {} {}", recipeToJson(anywhere), writing.compress, writing.uint16);
  return {fmt::format("{:08x}", checksumOfText(settings)),
          fmt::format("{:08x}", checksumOfText(stamps))};
}

std::optional<Fingerprint> fingerprintIn(const std::string& provenance) {
  try {
    const nlohmann::json found = nlohmann::json::parse(provenance).at("run").at(kFingerprintKey);
    return Fingerprint{found.at("recipe"), found.at("inputs")};
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace limpid
