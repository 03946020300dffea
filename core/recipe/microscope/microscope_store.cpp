#include "core/recipe/microscope/microscope_store.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "core/base/controls.h"
#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/paths.h"
#include "core/base/platform_settings.h"
#include "core/base/text.h"
#include "core/io/base64.h"
#include "core/io/contents.h"
#include "core/io/file_hash.h"
#include "core/io/file_reference.h"
#include "core/io/metadata_text.h"
#include "core/io/output_names.h"
#include "core/io/publishing.h"
#include "core/io/stack_file.h"
#include "core/io/units.h"
#include "core/options/json_field.h"
#include "core/recipe/recipe_json.h"

namespace limpid {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMicroscopeFormatKey = "limpid-microscope";
constexpr int kMicroscopeFormat = 1;
constexpr std::uintmax_t kMostPackedBytes = 256 << 20;

fs::path microscopesFolder() {
  if (settingsFolder().empty()) {
    throw Error("Microscopes are kept in the user's home folder, and there is none.");
  }
  return settingsFolder() / "microscopes";
}

bool isMicroscopeFile(const fs::path& path) {
  return toLowerCase(pathToText(path.extension())) == ".json";
}

/// It is a file's name, on any system.
void requireMicroscopeName(const std::string& name) {
  constexpr std::size_t kLongest = 80;
  constexpr std::string_view kBarred = R"(/\:*?"<>|)";
  if (name.empty() || name.size() > kLongest || name != cleanText(name) || name != trimmed(name) ||
      name.starts_with('.') || name.find_first_of(kBarred) < name.size() ||
      name.find_first_of("\t\r\n") < name.size() || isMicroscopeFile(textToPath(name))) {
    throw UsageError(
        fmt::format("A microscope's name has 1 to {} letters, and none of {}. It does not start "
                    "with a dot or end in .json. Try \"Zeiss 63x oil\".",
                    kLongest, fmt::join(kBarred, " ")));
  }
}

std::vector<fs::path> microscopeFiles() {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::path& entry :
       fs::directory_iterator(settingsFolder().empty() ? "" : microscopesFolder(), absent)) {
    if (isMicroscopeFile(entry) && !pathToText(entry.filename()).starts_with('.')) {
      files.push_back(entry);
    }
  }
  std::ranges::sort(files, {},
                    [](const fs::path& file) { return toLowerCase(pathToText(file.stem())); });
  return files;
}

std::optional<fs::path> fileOfMicroscope(const std::string& name) {
  for (const fs::path& file : microscopeFiles()) {
    if (toLowerCase(pathToText(file.stem())) == toLowerCase(trimmed(name))) {
      return file;
    }
  }
  return std::nullopt;
}

fs::path existingFileOf(const std::string& name) {
  if (const std::optional<fs::path> file = fileOfMicroscope(name)) {
    return *file;
  }
  const auto names =
      mapped(microscopeFiles(), [](const fs::path& file) { return quotePath(file.stem()); });
  throw Error(fmt::format("There is no microscope \"{}\". {}", name,
                          names.empty()
                              ? "None has been saved yet."
                              : fmt::format("The saved ones are {}.", fmt::join(names, ", "))));
}

std::string contentsOfFile(const fs::path& path, std::uintmax_t mostBytes) {
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(path, failure);
  if (!failure && size > mostBytes) {
    throw Error(fmt::format("{} is larger than {}.", quotePath(path), formatBytes(mostBytes)));
  }
  std::string bytes(failure ? 0 : size, '\0');
  if (failure || !std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw Error(
        fmt::format("Cannot read {}. {}", quotePath(path), failure ? failure.message() + '.' : ""));
  }
  return bytes;
}

bool canPack(const fs::path& psf) {
  return fs::is_regular_file(psf) && fs::file_size(psf) <= kMostPackedBytes &&
         contentsOf(*openStack(psf)).files.size() == 1;
}

/// Under its hash, so that PSFs of one name do not replace each other.
fs::path keepPsf(const fs::path& name, const std::string& bytes) {
  const fs::path folder = microscopesFolder() / "psfs";
  fs::create_directories(folder);
  const fs::path arriving = temporaryNameIn(folder);
  writeWholeFile(arriving, std::as_bytes(std::span(bytes)));
  fs::path kept = folder / sha256Of(arriving).substr(0, 16) / name;
  fs::create_directories(kept.parent_path());
  fs::rename(arriving, kept);
  identifyFile(kept);
  return kept;
}

Json microscopeToJson(const Microscope& microscope, const fs::path& holder) {
  const auto record = [&](const Recipe& recipe) {
    return Json::parse(publishRecord(recipeToJson(recipe), holder));
  };
  return {{kMicroscopeFormatKey, kMicroscopeFormat},
          {"name", microscope.name},
          {"channels", microscope.channels},
          {"magnification", microscope.magnification.value_or(0)},
          {"psf-has-channels", microscope.psfHasChannels},
          {"psf-lacks-voxel-size", microscope.psfLacksVoxelSize},
          {"bead-field-width", microscope.beadFieldWidth},
          {"bead-field-height", microscope.beadFieldHeight},
          {"stated", record(microscope.stated)},
          {"settings", record(microscope.settings)}};
}

Microscope microscopeFromJson(const Json& json, const fs::path& holder) {
  if (!json.is_object() || !json.contains(kMicroscopeFormatKey)) {
    throw UsageError("It is not a microscope's file.");
  }
  const JsonField all{"microscope", json};
  if (all.member(kMicroscopeFormatKey).wholeNumber() != kMicroscopeFormat) {
    throw UsageError("A later Limpid wrote it. Update Limpid.");
  }
  for (const JsonField& file :
       json.contains("files") ? all.member("files").items() : std::vector<JsonField>()) {
    const fs::path name = textToPath(file.member("name").text()).filename();
    file.expect(hasStackExtension(name), "images");
    keepPsf(name, fromBase64(file.member("base64").text()));
  }
  const double magnification = all.member("magnification").number();
  Microscope microscope{all.member("name").text(),
                        recipeFromJson(all.member("settings").value.dump(), holder),
                        recipeFromJson(all.member("stated").value.dump()),
                        mapped(all.member("channels").items(), &JsonField::text),
                        magnification > 0 ? std::optional(magnification) : std::nullopt,
                        all.member("psf-has-channels").flag(),
                        all.member("psf-lacks-voxel-size").flag(),
                        all.member("bead-field-width").number(),
                        all.member("bead-field-height").number()};
  all.member("channels")
      .expect(!microscope.channels.empty(), "a name, which may be empty, for each channel");
  return microscope;
}

Microscope readMicroscope(const fs::path& file) {
  const std::string text = contentsOfFile(file, 3 * kMostPackedBytes / 2);
  try {
    return microscopeFromJson(parseRefusingRepeatedKeys(text), file);
  } catch (const Error& error) {
    throw Error(fmt::format("Cannot use the microscope {}. {}", quotePath(file), error.what()));
  }
}

/// Its file may have been renamed.
Microscope readSavedMicroscope(const fs::path& file) {
  Microscope microscope = readMicroscope(file);
  microscope.name = pathToText(file.stem());
  return microscope;
}

void writeMicroscope(const Json& json, const fs::path& path, IfExists ifExists) {
  const std::string text = json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
  PendingFile(path, ifExists).commit(std::as_bytes(std::span(text)));
}

}  // namespace

SavedMicroscopes savedMicroscopes() {
  SavedMicroscopes saved;
  for (const fs::path& file : microscopeFiles()) {
    try {
      saved.all.push_back(readSavedMicroscope(file));
    } catch (const Error& error) {
      saved.problems.push_back({.text = error.what(), .warning = true});
    }
  }
  return saved;
}

bool isMicroscopeSaved(const std::string& name) {
  return fileOfMicroscope(name).has_value();
}

Microscope loadMicroscope(const std::string& nameOrFile) {
  return isMicroscopeFile(textToPath(nameOrFile)) ? readMicroscope(textToPath(nameOrFile))
                                                  : readSavedMicroscope(existingFileOf(nameOrFile));
}

void saveMicroscope(Microscope microscope, IfExists ifExists) {
  requireMicroscopeName(microscope.name);
  validate(microscope.settings);
  const std::optional<fs::path> earlier = fileOfMicroscope(microscope.name);
  if (earlier && ifExists == IfExists::Refuse) {
    throw Error(fmt::format("The microscope {} exists. Choose another name, or replace it ({}).",
                            quotePath(earlier->stem()), controlFor("overwrite")));
  }
  fs::create_directories(microscopesFolder());
  for (fs::path& psf : microscope.settings.psfs) {
    refuseLostFile(psf);
    psf = canPack(psf) ? keepPsf(psf.filename(), contentsOfFile(psf, kMostPackedBytes)) : psf;
  }
  const fs::path file =
      earlier.value_or(microscopesFolder() / textToPath(microscope.name + ".json"));
  writeMicroscope(microscopeToJson(microscope, file), file, ifExists);
}

void removeMicroscope(const std::string& name) {
  fs::remove(existingFileOf(name));
}

void exportMicroscope(const Microscope& microscope, const fs::path& path, IfExists ifExists) {
  if (!isMicroscopeFile(path)) {
    throw UsageError(fmt::format("{} must end in .json.", quotePath(path)));
  }
  Json json = microscopeToJson(microscope, {});
  std::uintmax_t bytes = 0;
  for (const fs::path& psf : microscope.settings.psfs) {
    refuseLostFile(psf);
    const bool packs = canPack(psf);
    bytes += packs ? fs::file_size(psf) : 0;
    if (!packs || bytes > kMostPackedBytes) {
      throw Error(
          fmt::format("{} cannot go inside a microscope's file, which takes single files of {} in "
                      "all. Save the PSF as a TIFF, and give the microscope that.",
                      quotePath(psf), formatBytes(kMostPackedBytes)));
    }
    json["files"].push_back({{"name", pathToText(psf.filename())},
                             {"base64", toBase64(contentsOfFile(psf, kMostPackedBytes))}});
  }
  writeMicroscope(json, path, ifExists);
}

}  // namespace limpid
