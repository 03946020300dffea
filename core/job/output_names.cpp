// What a job may write to.

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/io/checksum.h"
#include "core/io/contents.h"
#include "core/io/stack_file.h"
#include "core/job/file_job.h"

namespace limpid {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code unknown;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), unknown);
  return unknown ? path : target.has_filename() ? target : target.parent_path();
}

bool liesWithin(const fs::path& inner, const fs::path& outer) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

/// Any pattern may be meant of a folder, so only Limpid's results there are no part of it.
bool isPartOf(const fs::path& file, const fs::path& stack) {
  if (stack.empty()) {
    return false;
  }
  std::error_code absent;
  const fs::path folder = isPattern(stack) ? fs::absolute(stack).parent_path() : stack;
  if (!fs::exists(file, absent)) {
    return false;
  }
  try {
    return fs::equivalent(file, stack, absent) || liesWithin(resolved(stack), resolved(file)) ||
           (fs::is_directory(folder, absent)
                ? fs::equivalent(resolved(file).parent_path(), folder, absent) &&
                      openStack(file)->info().provenance.empty()
                : includesFile(contentsOf(*openStack(stack)), file));
  } catch (const Error&) {
    return fs::is_directory(folder, absent);
  }
}

}  // namespace

fs::path unfinishedFolder(const fs::path& output) {
  constexpr std::size_t kLongestName = 200;
  const fs::path target = resolved(output);
  std::string name = pathToText(target.filename());
  if (name.size() > kLongestName) {
    name = fmt::format("limpid-{:08x}", checksumOf(std::as_bytes(std::span(name))));
  }
  return target.parent_path() / textToPath(name + ".unfinished");
}

void refuseInputAsOutput(const fs::path& output, const std::vector<fs::path>& inputs) {
  if (std::ranges::any_of(inputs, [&](const fs::path& input) { return isPartOf(output, input); })) {
    throw Error(fmt::format("The output {} is also an input, or part of one. Choose another name.",
                            quotePath(output)));
  }
}

}  // namespace limpid
