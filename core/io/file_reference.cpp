#include "core/io/file_reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <tuple>

#include "core/base/controls.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/io/contents.h"
#include "core/io/file_hash.h"
#include "core/io/seen_files.h"
#include "core/io/stack_file.h"
#include "core/io/units.h"

namespace limpid {

namespace fs = std::filesystem;

namespace {

constexpr char kPin = '#';
constexpr std::string_view kAnyFolder = "*";

bool isHexadecimal(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// A field of beads would otherwise be read again for every stack of a batch. Small files always
/// are, because they can change within one tick of the disk's clock.
std::string hashOfImageFile(const fs::path& file) {
  constexpr std::uintmax_t kLargeBytes = std::uintmax_t{32} << 20;
  if (!fs::is_regular_file(file) || fs::file_size(file) < kLargeBytes) {
    return sha256Of(file);
  }
  static std::mutex mutex;
  static std::map<std::tuple<fs::path, std::uintmax_t, fs::file_time_type>, std::string> known;
  const std::scoped_lock lock(mutex);
  std::string& hash = known[{truePath(file), fs::file_size(file), fs::last_write_time(file)}];
  return hash = hash.empty() ? sha256Of(file) : hash;
}

/// A record may be anybody's and name any file, so only images are read.
std::vector<fs::path> filesOfImage(const fs::path& path) {
  try {
    return contentsOf(*openStack(path)).files;
  } catch (const Error&) {
    // It may open with other settings, such as --plain.
    if (hasStackExtension(path) && fs::is_regular_file(path)) {
      return {path};
    }
    throw;
  }
}

/// Of all its files. Empty if it cannot be read.
std::string hashOfImage(const fs::path& path) {
  try {
    const std::vector<fs::path> files = filesOfImage(path);
    return files.size() == 1 ? hashOfImageFile(files.front()) : sha256OfAll(files);
  } catch (const std::runtime_error&) {
    return {};
  }
}

/// Absolute. A link keeps its own name, which is the one that the user knows.
fs::path placeOfFile(const fs::path& file) {
  const fs::path name = file.filename();
  return name.empty() || name == "." || name == ".."
             ? truePath(file)
             : truePath(fs::absolute(file).parent_path()) / name;
}

/// Only its name tells ../psfs from ../alice or ../drug-trial.
bool revealsNothing(const fs::path& folder) {
  static const std::set<std::string> kNames{"bead",  "calibration", "dark", "data", "flat",
                                            "input", "otf",         "psf",  "raw",  "reference"};
  const std::string name = toLowerCase(pathToText(folder));
  return kNames.contains(name.ends_with('s') ? name.substr(0, name.size() - 1) : name);
}

fs::path pathFitToPublish(const fs::path& file, const fs::path& folder) {
  constexpr int kMostSteps = 2;
  int up = 0;
  int down = 0;
  int hidden = 0;
  fs::path way;
  for (const fs::path& step : file.lexically_relative(folder).parent_path()) {
    ++(step == ".." ? up : down);
    const bool shown = step == ".." || revealsNothing(step);
    hidden += shown ? 0 : 1;
    way /= shown ? step : kAnyFolder;
  }
  const bool close = up <= kMostSteps && down <= kMostSteps && hidden <= 1;
  return close ? way / file.filename() : file.filename();
}

/// Where `relative` may lead from `folder`.
std::vector<fs::path> placesAlong(const fs::path& relative, fs::path folder) {
  const fs::path way = relative.parent_path();
  const auto hidden = std::ranges::find(way, fs::path(kAnyFolder));
  if (hidden == way.end()) {
    return {(folder / relative).lexically_normal()};
  }
  fs::path rest;
  std::for_each(way.begin(), hidden, [&](const fs::path& step) { folder /= step; });
  std::for_each(std::next(hidden), way.end(), [&](const fs::path& step) { rest /= step; });
  std::vector<fs::path> places;
  std::error_code unreadable;
  for (fs::directory_iterator entry(folder.lexically_normal(), unreadable);
       entry != fs::directory_iterator(); entry.increment(unreadable)) {
    places.push_back(entry->path() / rest / relative.filename());
  }
  std::ranges::sort(places);
  return places;
}

/// The likeliest first.
std::vector<fs::path> placesToLook(const FileReference& wanted, const fs::path& holder) {
  const fs::path folder = holder.empty() ? fs::current_path() : truePath(holder).parent_path();
  const fs::path name = wanted.file.filename();
  std::vector<fs::path> places = placesAlong(wanted.file, folder);
  std::vector<fs::path> seen = placesSeen(wanted.identity);
  std::ranges::stable_partition(seen, [&](const fs::path& one) { return one.filename() == name; });
  // A hidden folder is more likely the one that was seen than any other with a copy.
  places.insert(places.size() > 1 ? places.begin() : places.end(), seen.begin(), seen.end());
  places.push_back(folder / name);
  if (!holder.empty()) {
    // The holder may be a link into a store of files.
    std::ranges::copy(placesAlong(wanted.file, placeOfFile(holder).parent_path()),
                      std::back_inserter(places));
  }
  return places;
}

}  // namespace

std::string randomIdentity() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

FileReference FileReference::pinnedTo(const fs::path& path) {
  const std::string text = pathToText(path);
  const std::size_t pin = text.rfind(kPin);
  if (pin == std::string::npos) {
    return {path};
  }
  const FileReference pinned{textToPath(text.substr(0, pin)), text.substr(pin + 1)};
  std::error_code unknown;
  return (pinned.hasHash() || pinned.hasRandomIdentity()) && !fs::exists(path, unknown)
             ? pinned
             : FileReference{path};
}

fs::path FileReference::asPath() const {
  return identity.empty() ? file : textToPath(pathToText(file) + kPin + identity);
}

bool FileReference::hasHash() const {
  return isHexadecimal(identity, 64);
}

bool FileReference::hasRandomIdentity() const {
  return isHexadecimal(identity, 32);
}

fs::path identifyFile(const fs::path& file) {
  if (!FileReference::pinnedTo(file).identity.empty()) {
    return file;
  }
  const fs::path place = placeOfFile(file);
  const std::string hash = hashOfImage(place);
  const FileReference reference{place, hash.empty() ? randomIdentity() : hash};
  rememberPlace(reference.identity, place);
  return reference.asPath();
}

fs::path publishFile(const fs::path& file, const fs::path& holder) {
  FileReference reference = FileReference::pinnedTo(identifyFile(file));
  reference.file = holder.empty() || !reference.hasHash()
                       ? reference.file.filename()
                       : pathFitToPublish(reference.file, truePath(holder).parent_path());
  return reference.asPath();
}

fs::path locateFile(const fs::path& reference, const fs::path& holder) {
  const FileReference wanted = FileReference::pinnedTo(reference);
  if (wanted.identity.empty()) {
    return holder.parent_path() / reference;
  }
  // Without a hash, nothing shows that a file elsewhere is the one.
  for (const fs::path& place :
       wanted.hasHash() ? placesToLook(wanted, holder) : placesSeen(wanted.identity)) {
    if (!wanted.hasHash() || hashOfImage(place) == wanted.identity) {
      rememberPlace(wanted.identity, place);
      return place;
    }
  }
  return holder.empty() ? reference
                        : (truePath(holder).parent_path() / reference).lexically_normal();
}

void refuseLostFile(const fs::path& path) {
  const FileReference lost = FileReference::pinnedTo(path);
  if (lost.identity.empty()) {
    return;
  }
  const std::string choose =
      "choose a file yourself (" + controlFor("psf") + ", or the step's setting)";
  const std::string name = quotePath(lost.file.filename());
  if (!lost.hasHash()) {
    throw Error(
        fmt::format("The recipe needs {}, and does not say which file that is: {}.", name, choose));
  }
  std::vector<fs::path> places = placesSeen(lost.identity);
  places.insert(places.begin(), lost.file);
  for (const fs::path& place : places) {
    if (std::error_code absent; fs::exists(place, absent)) {
      throw Error(
          fmt::format("{} is not the file that the recipe was made with: its SHA-256 differs. Put "
                      "the original beside the recipe, or {}.",
                      quotePath(place), choose));
    }
  }
  throw Error(
      fmt::format("The recipe needs {}, with the SHA-256 {}, which was not found. Put it beside "
                  "the recipe, or {}.",
                  name, lost.identity, choose));
}

}  // namespace limpid
