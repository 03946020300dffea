#include "core/engine/resuming/journal.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <any>
#include <fstream>

#include "core/base/paths.h"
#include "core/base/platform_access.h"
#include "core/base/text.h"
#include "core/recipe/levels_json.h"

namespace nlohmann {

template <class T>
struct adl_serializer<limpid::Triple<T>> {
  static void to_json(json& to, const limpid::Triple<T>& from) {
    to = json::array({from.x, from.y, from.z});
  }
  static void from_json(const json& from, limpid::Triple<T>& to) {
    to = {from.at(0).get<T>(), from.at(1).get<T>(), from.at(2).get<T>()};
  }
};

}  // namespace nlohmann

namespace limpid {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FrameFacts, levels, denoisingRates, arePresumed, haveSurvey)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TileFaces, first, beyond)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tiling, extent, tile, streamed, halo, window, lean)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fingerprint, recipe, inputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunRecord, device, notes, findings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Writing, compress, uint16)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JournalHead, version, fingerprint, tiling, shared, record,
                                   writing)

struct PieceEntry {
  std::uint32_t checksum = 0;
  TileFaces faces;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PieceEntry, checksum, faces)

namespace {

namespace fs = std::filesystem;

constexpr const char* kLockName = "limpid.lock";

/// A power cut can leave an entry empty or garbled, which is as if it had not been written.
template <class Entry>
std::optional<Entry> readEntry(const fs::path& file) {
  try {
    return nlohmann::json::parse(std::ifstream(file)).get<Entry>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void writeEntry(const fs::path& file, const nlohmann::json& entry) {
  const std::string text = entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  PendingFile(file, IfExists::Replace).commitUnflushed(std::as_bytes(std::span(text)));
}

fs::path pieceFile(const fs::path& folder, std::int64_t piece) {
  return folder / "pieces" / std::to_string(piece);
}

void makeFolder(const fs::path& folder) {
  if (std::error_code error; !fs::create_directory(folder, error) && error) {
    throw Error(fmt::format("Cannot write {}: {}. Choose another folder, or make room on the disk.",
                            quotePath(folder), error.message()));
  }
}

}  // namespace

std::optional<JournalHead> readJournalHead(const fs::path& folder) {
  return readEntry<JournalHead>(folder / "job.json");
}

std::vector<std::int64_t> piecesNotIn(const fs::path& folder, std::int64_t pieces) {
  std::vector<std::int64_t> missing;
  for (std::int64_t piece = 0; piece < pieces; ++piece) {
    if (std::error_code absent; !fs::exists(pieceFile(folder, piece), absent)) {
      missing.push_back(piece);
    }
  }
  return missing;
}

Journal::Journal(fs::path folder, FileLock::Kind kind)
    : folder_(std::move(folder)), keepsFolder_(kind == FileLock::Kind::Shared) {
  makeFolder(folder_);
  if (!fs::exists(folder_ / kLockName) && !fs::is_empty(folder_)) {
    throw Error(fmt::format("The folder {} is in the way. Move it, or choose another output.",
                            quotePath(folder_)));
  }
  if (lock_.emplace(folder_ / kLockName, kind).heldByAnother()) {
    throw Error(fmt::format(
        "Another run of Limpid is at work in {}. Wait for it, or choose another output.",
        quotePath(folder_)));
  }
}

Journal::~Journal() {
  try {
    if (!keepsFolder_ && !hasPieces()) {
      // The lock's file marks the folder as ours, so it goes last.
      clear();
      lock_.reset();
      fs::remove_all(folder_);
    }
  } catch (const fs::filesystem_error&) {  // NOLINT(bugprone-empty-catch): the next run clears it.
  }
}

void Journal::clear() {
  draft_.reset();
  fs::remove(folder_ / "job.json");
  for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(folder_), {})) {
    if (entry.filename() != kLockName) {
      fs::remove_all(entry);
    }
  }
}

void Journal::write(const JournalHead& head) const {
  writeEntry(folder_ / "job.json", head);
}

void Journal::open(DraftSpec spec) {
  hideIfReplacing(truePath(spec.path), folder_);
  spec.folder = folder_ / "draft";
  for (const fs::path& folder : {spec.folder, folder_ / "frames", folder_ / "pieces"}) {
    makeFolder(folder);
  }
  result_ = spec.info;
  draft_ = openDraft(spec);
}

std::vector<std::int64_t> Journal::verify(const Tiling& tiling, const std::stop_token& stop) {
  std::vector<std::int64_t> missing;
  for (std::int64_t number = 0; number < tiling.count() * result_.frameCount(); ++number) {
    throwIfCancelled(stop);
    const Piece piece(number, tiling, result_);
    const std::optional<PieceEntry> entry = readEntry<PieceEntry>(pieceFile(folder_, number));
    const bool lostLevels = fs::exists(fileOf(piece.frame)) && !factsOf(piece.frame);
    if (!entry || lostLevels || !draft_->holds(piece.frame, piece.box, entry->checksum)) {
      fs::remove(pieceFile(folder_, number));
      missing.push_back(number);
    }
  }
  return missing;
}

void Journal::finish(const std::string& provenance, const std::stop_token& stop) {
  draft_->finish(provenance, stop);
  keepsFolder_ = false;
  clear();
}

bool Journal::hasPieces() const {
  std::error_code absent;
  const fs::directory_iterator entries(folder_ / "pieces", absent);
  return std::any_of(begin(entries), end(entries), [](const fs::directory_entry& entry) {
    return !entry.path().has_extension();
  });
}

std::optional<FrameFacts> Journal::factsOf(Frame frame) const {
  return readEntry<FrameFacts>(fileOf(frame));
}

void Journal::keep(Frame frame, const FrameFacts& facts) {
  writeEntry(fileOf(frame), facts);
}

void Journal::keep(const Piece& piece, const Volume& voxels, const TileFaces& faces) {
  const std::uint32_t checksum = draft_->write(piece.frame, piece.box.origin, voxels);
  writeEntry(pieceFile(folder_, piece.number), PieceEntry{checksum, faces});
}

TileFaces Journal::facesOf(std::int64_t piece) const {
  const std::optional<PieceEntry> entry = readEntry<PieceEntry>(pieceFile(folder_, piece));
  if (!entry) {
    throw Error(fmt::format("{} was changed while Limpid worked in it. Run the job again.",
                            quotePath(folder_)));
  }
  return entry->faces;
}

fs::path Journal::fileOf(Frame frame) const {
  return folder_ / "frames" / std::to_string(result_.indexOf(frame));
}

}  // namespace limpid
