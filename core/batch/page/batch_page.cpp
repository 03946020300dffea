#include "core/batch/page/batch_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/batch/page/page_entry.h"
#include "core/io/checksum.h"
#include "core/io/stamp.h"
#include "core/quality/markup.h"

namespace limpid {
namespace {

constexpr std::string_view kPageTitle = "Results of a Limpid batch";
constexpr std::string_view kSectionStart = "<section data-result=\"";
constexpr std::string_view kSectionEnd = "</section>\n";

/// Browsers are slow with more.
constexpr std::size_t kMostPictured = 300;

struct PageRow {
  BatchRow row;
  std::vector<Note> warnings;
};

bool hasResult(const BatchRow& row) {
  return row.state == BatchRow::State::Done || row.state == BatchRow::State::UpToDate;
}

/// How the key of a result's section starts.
std::string markOf(const BatchRow& row) {
  const std::string name = pathToText(row.output.filename());
  return fmt::format("{:016x}", checksumOf(std::as_bytes(std::span(name))));
}

/// Whether a page is ours, and shows no result but these.
bool isPageOf(std::string_view page, const std::set<std::string, std::less<>>& marks) {
  for (std::size_t at = page.find(kSectionStart); at < page.size();
       at = page.find(kSectionStart, at)) {
    at += kSectionStart.size();
    const std::string_view mark = page.substr(at, page.find_first_of("-\"", at) - at);
    if (!mark.empty() && !marks.contains(mark)) {
      return false;
    }
  }
  return page.find(fmt::format("<title>{}</title>", kPageTitle)) < page.size();
}

/// The first name that is free, or is that of this batch's earlier page, and that page's text.
std::pair<std::filesystem::path, std::string> placeForPage(const std::filesystem::path& folder,
                                                           const std::vector<PageRow>& rows) {
  std::set<std::string, std::less<>> marks;
  for (const PageRow& each : rows) {
    if (hasResult(each.row)) {
      marks.insert(markOf(each.row));
    }
  }
  constexpr std::uintmax_t kLargestPage = 512 << 20;
  for (int number = 1;; ++number) {
    const std::filesystem::path path =
        folder / (number == 1 ? "results.html" : fmt::format("results-{}.html", number));
    std::error_code unknown;
    if (!exists(symlink_status(path, unknown))) {
      return {path, {}};
    }
    if (is_regular_file(symlink_status(path, unknown)) && file_size(path, unknown) < kLargestPage) {
      std::ostringstream text;
      text << std::ifstream(path, std::ios::binary).rdbuf();
      if (isPageOf(text.view(), marks)) {
        return {path, text.str()};
      }
    }
  }
}

class PageWriter {
 public:
  PageWriter(const Batch& batch, const Placement& placement, const BatchObserver& observer)
      : batch_(batch), placement_(placement), observer_(observer) {}

  std::filesystem::path write(const std::vector<PageRow>& rows, const BatchSummary& summary) {
    const auto [path, earlier] = placeForPage(batch_.outputFolder, rows);
    std::string failures;
    std::string results;
    for (std::size_t finished = 0; const PageRow& each : rows) {
      using enum BatchRow::State;
      if (const BatchRow& row = each.row; hasResult(row)) {
        results += resultSection(each, earlier, ++finished <= kMostPictured);
      } else if (row.state != Withdrawn) {
        failures += sectionOf(row, "",
                              markup::verdict(row.state == Failed ? "Failed." : "Unfinished.",
                                              row.message.empty() ? std::vector<std::string>()
                                                                  : std::vector{row.message}));
      }
    }
    const std::string html = markup::page(
        kPageTitle, markup::paragraph(describeSummary(summary) +
                                          " The pictures are maximum projections of the "
                                          "first time point, each with its own contrast.",
                                      false) +
                        failures + results);
    writeWholeFile(path, std::as_bytes(std::span(html)));
    return path;
  }

 private:
  static std::string openingOf(const std::string& key) {
    return fmt::format("{}{}\">\n", kSectionStart, key);
  }

  static std::string sectionOf(const BatchRow& row, const std::string& key,
                               const std::string& body) {
    return fmt::format("{}<h2>{}</h2>\n{}{}", openingOf(key), markup::text(row.name), body,
                       kSectionEnd);
  }

  static std::string keyOf(const BatchRow& row, bool isChecked) {
    const Stamp stamp = stampOf({row.output});
    return fmt::format("{}-{:x}-{:x}{}", markOf(row), stamp.bytes,
                       stamp.latest.time_since_epoch().count(), isChecked ? "-checked" : "");
  }

  /// A watch ends by being stopped, so a few pictures are still made then.
  bool hasTime() {
    constexpr std::chrono::seconds kGrace(3);
    if (!observer_.stop.stop_requested()) {
      lastUnstopped_ = std::chrono::steady_clock::now();
    }
    return std::chrono::steady_clock::now() - lastUnstopped_ < kGrace;
  }

  std::string resultSection(const PageRow& each, const std::string& earlier, bool pictured) {
    const auto& [row, warnings] = each;
    const bool checks = batch_.checksEach && !observer_.stop.stop_requested();
    for (const bool isChecked : {true, checks}) {
      if (const std::size_t at = earlier.find(openingOf(keyOf(row, isChecked)));
          at < earlier.size()) {
        return earlier.substr(at, earlier.find(kSectionEnd, at) - at).append(kSectionEnd);
      }
    }
    std::string body = markup::paragraph(
        fmt::format("The result is {}. {}", pathToText(row.output.filename()), row.message), false);
    std::string verdict;
    std::string key;
    try {
      if (hasTime()) {
        body += pictured ? picturesOfRow(row, placement_) : "";
        verdict = checks ? checked(each) : "";
        key = keyOf(row, checks);
      }
    } catch (const Cancelled&) {
      key = keyOf(row, false);
    } catch (const Error& error) {
      body += markup::paragraph(error.what(), true);
    }
    // The warnings of an earlier run are known only from its page.
    const char* heading = !warnings.empty()                    ? "Done, with warnings."
                          : row.state == BatchRow::State::Done ? "Done, without warnings."
                                                               : "Done earlier.";
    return sectionOf(
        row, key,
        (verdict.empty() ? markup::verdict(heading, mapped(warnings, &Note::text)) : verdict) +
            body);
  }

  std::string checked(const PageRow& each) {
    observer_.note({.text = fmt::format("Checking the result of {}.", each.row.name)});
    if (!devices_) {
      devices_.emplace(placement_);
    }
    return verdictOfRow(each.row, each.warnings, *devices_, observer_.stop);
  }

  const Batch& batch_;
  const Placement& placement_;
  const BatchObserver& observer_;
  std::optional<DeviceQueue> devices_;
  std::chrono::steady_clock::time_point lastUnstopped_ = std::chrono::steady_clock::now();
};

}  // namespace

BatchSummary runWithPage(const Batch& batch, const Placement& placement,
                         const BatchObserver& observer,
                         const std::function<BatchSummary(const BatchObserver&)>& run) {
  std::vector<PageRow> rows;
  std::map<std::string, std::size_t> places;
  const auto entryOf = [&](const BatchRow& row) -> PageRow& {
    const auto [place, isNew] = places.emplace(row.key, rows.size());
    return isNew ? rows.emplace_back(PageRow{row}) : rows[place->second];
  };
  BatchObserver recording = observer;
  recording.changed = [&](const BatchRow& row) {
    PageRow& entry = entryOf(row);
    entry = {row, row.state == BatchRow::State::Waiting ? std::vector<Note>() : entry.warnings};
    observer.changed(row);
  };
  recording.noteOnRow = [&](const BatchRow& row, const Note& note) {
    if (note.warning) {
      entryOf(row).warnings.push_back(note);
    }
    observer.noteOnRow(row, note);
  };
  BatchSummary summary = run(recording);
  if (summary.done + summary.upToDate + std::ssize(summary.failed) > 0) {
    try {
      summary.page = PageWriter(batch, placement, observer).write(rows, summary);
      observer.note(
          {.text = fmt::format("Pictures and verdicts are in {}.", quotePath(summary.page))});
    } catch (const Error& error) {
      observer.note(
          {.text = fmt::format("The batch has no page. {}", error.what()), .warning = true});
    }
  }
  return summary;
}

}  // namespace limpid
