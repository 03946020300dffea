#include "tests/bench/bench_support.h"

#include <algorithm>

#include "core/io/stack_file.h"
#include "tests/ui/fixtures.h"

namespace limpid::test {

void writeLargeStack(const std::filesystem::path& file, Index3 extent) {
  const Volume floats = beads({128, 128, 64}, confocalPsf(), 1);
  Volume tile(floats.extent(), SampleType::UInt16);
  std::ranges::copy(floats.voxels(), tile.voxels<std::uint16_t>().begin());
  const auto sink = createStack(file, {.extent = extent, .type = tile.type()}, IfExists::Refuse);
  for (std::int64_t z = 0; z < extent.z; ++z) {
    sink->write({}, {0, 0, z}, crop(tile, sliceOf(wholeBox(extent), 2, z)));
  }
  sink->finish({});
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void require(bool met) {
  if (!met) {
    throw std::runtime_error("The benchmark waited in vain.");
  }
}

}  // namespace limpid::test
