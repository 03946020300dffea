#include "core/io/stack_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "core/base/controls.h"
#include "core/base/text.h"
#include "core/io/file_reference.h"
#include "core/io/file_sink.h"
#include "core/io/formats.h"
#include "core/io/layout_source.h"
#include "core/io/lent_stack.h"
#include "core/io/publishing.h"
#include "core/io/zarr/zarr_source.h"
#include "core/io/zarr/zarr_writing.h"

namespace limpid {
namespace {

namespace fs = std::filesystem;

Layout layoutOf(const fs::path& path, Reading reading) {
  std::error_code unknown;
  if (fs::is_directory(path, unknown)) {
    refuseKnownExtension(path);
    return folderLayout(path, reading);
  }
  if (isPattern(path)) {
    reading.names = pathToText(path.filename());
    return folderLayout(fs::absolute(path).parent_path(), reading);
  }
  Layout layout = fileLayout(path, reading);
  if (!reading.names.empty()) {
    layout.warn("The pattern of names was not used: it is for folders, and this is a file.");
  }
  return layout;
}

}  // namespace

std::unique_ptr<Source> openStack(const fs::path& path, const Reading& reading) {
  if (std::unique_ptr<Source> lent = LentStack::open(path)) {
    return lent;
  }
  refuseLostFile(path);
  try {
    std::unique_ptr<OpenedStack> stack;
    for (const Format& format : formats()) {
      stack = !stack && format.open ? format.open(path, reading) : std::move(stack);
    }
    if (!stack) {
      stack = openLayout(layoutOf(path, reading), reading, path);
    }
    stack->path = fs::absolute(path);
    stack->reading = reading;
    return stack;
  } catch (const BadFile& problem) {
    throw problem.naming(path);
  }
}

std::unique_ptr<Source> openVolume(const fs::path& path, Reading reading) {
  std::unique_ptr<Source> source = openStack(path, reading);
  if (const std::optional<int> volume = contentsOf(*source).firstVolume;
      volume && !reading.series) {
    reading.series = volume;
    return openStack(path, reading);
  }
  return source;
}

std::optional<Note> noteOnFirstVolume(const Source& opened, const Reading& reading) {
  const std::optional<int> volume = contentsOf(opened).firstVolume;
  if (!volume || reading.series) {
    return std::nullopt;
  }
  return Note{.text = fmt::format(
                  "Series {} is the file's first volume. For another, choose the series ({}).",
                  *volume, controlFor("series")),
              .warning = true};
}

std::unique_ptr<Source> openCoarser(const Source& source) {
  const auto* opened = dynamic_cast<const OpenedStack*>(&source);
  if (opened == nullptr || opened->reading.level + 1 >= opened->contents().levels) {
    return nullptr;
  }
  Reading reading = opened->reading;
  ++reading.level;
  return openStack(opened->path, reading);
}

std::unique_ptr<Sink> createStack(const fs::path& path, const StackInfo& info, IfExists ifExists,
                                  Writing writing, std::stop_token stop) {
  if (isZarrName(path)) {
    return publishing(createZarr(path, info, ifExists, writing, std::move(stop)), path);
  }
  std::unique_ptr<FileSink> sink =
      createFileSink({.path = path, .info = info, .ifExists = ifExists, .writing = writing});
  sink->stopOn(std::move(stop));
  return publishing(std::move(sink), path);
}

bool isPattern(const fs::path& path) {
  std::error_code unknown;
  return pathToText(path.filename()).find_first_of("*?{") != std::string::npos &&
         !fs::exists(path, unknown);
}

bool isZarrName(const fs::path& path) {
  const Format* format = formatNamedBy(path);
  return format && format->open == openZarr;
}

bool isImarisName(const fs::path& path) {
  const Format* format = formatNamedBy(path);
  return format && format->layoutOf == imarisLayout;
}

bool hasStackExtension(const fs::path& path) {
  const Format* format = formatNamedBy(path);
  return format && format->isRead() && format->isStack;
}

bool isSidecarName(const fs::path& path) {
  const Format* format = formatNamedBy(path);
  return format && format->isRead() && !format->isStack;
}

std::string stackNamePatterns() {
  std::string patterns;
  for (const Format& format : formats() | std::views::filter(&Format::isRead)) {
    patterns += fmt::format(" *{}", fmt::join(format.extensions, " *"));
  }
  return patterns.substr(1);
}

fs::path stackStem(const fs::path& path) {
  fs::path stem = (path.has_filename() ? path : path.parent_path()).filename();
  while (formatNamedBy(stem) && formatNamedBy(stem)->isRead()) {
    stem = stem.stem();
  }
  return stem;
}

}  // namespace limpid
