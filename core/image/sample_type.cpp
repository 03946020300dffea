#include "core/image/sample_type.h"

#include <array>

namespace limpid {

std::int64_t sampleBytes(SampleType type) {
  return visitSampleType(type, [](auto sample) { return std::int64_t{sizeof(sample)}; });
}

std::string_view sampleTypeName(SampleType type) {
  constexpr std::array kNames{"uint8",  "int8",  "uint16",  "int16",
                              "uint32", "int32", "float32", "float64"};
  return kNames.at(static_cast<std::size_t>(type));
}

}  // namespace limpid
