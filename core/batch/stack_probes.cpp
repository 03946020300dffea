#include "core/batch/stack_probes.h"

#include <algorithm>
#include <utility>

#include "core/base/errors.h"
#include "core/io/stack_file.h"

namespace limpid {

namespace fs = std::filesystem;

Stamp stampOf(const std::vector<fs::path>& paths) {
  Stamp stamp;
  std::error_code gone;
  const auto add = [&](const fs::path& file) {
    if (const std::uintmax_t bytes = fs::file_size(file, gone); !gone) {
      ++stamp.files;
      stamp.bytes += bytes;
      stamp.latest = std::max(stamp.latest, fs::last_write_time(file, gone));
    }
  };
  for (const fs::path& path : paths) {
    add(path);
    for (fs::recursive_directory_iterator entry(path, gone);
         entry != fs::recursive_directory_iterator(); entry.increment(gone)) {
      add(entry->path());
    }
  }
  return stamp;
}

std::shared_ptr<const Probe> StackProbes::probe(const fs::path& stack, const Reading& reading,
                                                const std::vector<fs::path>& files) {
  std::shared_ptr<const Probe>& known = known_[{stack, reading.series.value_or(0)}];
  Probe fresh{.stamp = stampOf(files)};
  // One that does not open may be waiting for another file of its set.
  if (known && known->stamp == fresh.stamp && known->problem.empty()) {
    return known;
  }
  try {
    const std::unique_ptr<Source> source = openStack(stack, reading);
    fresh.info = source->info();
    fresh.contents = contentsOf(*source);
    fresh.isResult = !std::exchange(fresh.info.provenance, {}).empty();
    fresh.info.notes.clear();
  } catch (const Error& error) {
    fresh.problem = error.what();
  }
  return known = std::make_shared<const Probe>(std::move(fresh));
}

}  // namespace limpid
