#pragma once

// What every reader makes of its format: where each plane lies, and what is known of the stack.

#include <functional>
#include <optional>

#include "core/io/axes.h"
#include "core/io/contents.h"
#include "core/io/input_file.h"
#include "core/io/page_decoder.h"
#include "core/io/reading.h"
#include "core/io/value_scale.h"

namespace limpid {

/// A file as it was when it was opened.
struct DataFile {
  explicit DataFile(const InputFile& file);

  std::filesystem::path path;
  std::uint64_t size;
  std::filesystem::file_time_type modified;
  std::optional<ValueScale> scale;
};

struct Layout {
  /// Starts with `file` as the only one.
  Layout(std::string formatName, const InputFile& file);

  void note(std::string text) { info.notes.push_back({.text = std::move(text)}); }
  void warn(std::string text) { info.notes.push_back({.text = std::move(text), .warning = true}); }

  /// Says what was assumed of the axes, unless the user names them.
  void doubt(std::string_view text, bool warning);

  /// Runs `read`. If the metadata is damaged, warns and goes on without it.
  void readOptional(std::string_view subject, const std::function<void()>& read);

  /// Picks from `contents.series`, and returns its index. Throws BadFile if there is no such one.
  std::size_t chooseSeries(const Reading& reading, std::size_t usual = 0);

  PageFormat format;
  PlaneAxes axes;  ///< They count the samples of a page, then the pages.
  std::vector<DataFile> files;
  std::vector<Page> pages;

  StackInfo info;  ///< But for its shape and type, which follow from the above.
  Contents contents;
  std::vector<Note> doubts;
  std::optional<double> focus;  ///< Of a single plane, in micrometres.
};

/// Each is empty unless the file is of its kind. They throw BadFile.
std::optional<Layout> tiffLayout(InputFile& file, const Reading& reading);
std::optional<Layout> omeCompanionLayout(InputFile& file, const Reading& reading);
std::optional<Layout> mrcLayout(InputFile& file, const Reading& reading);

/// Asks each reader in turn.
Layout fileLayout(const std::filesystem::path& path, const Reading& reading);

Layout folderLayout(const std::filesystem::path& folder, const Reading& reading);

/// The distance between neighbours, if they are evenly spaced and not all the same.
std::optional<double> evenStep(const std::vector<double>& positions);

}  // namespace limpid
