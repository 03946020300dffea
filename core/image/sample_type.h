#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace limpid {

enum class SampleType { UInt8, Int8, UInt16, Int16, UInt32, Int32, Float32, Float64 };

/// Calls `visit` with a zero of the C++ type that `type` stands for.
template <class Visitor>
decltype(auto) visitSampleType(SampleType type, const Visitor& visit) {
  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type alone.
  switch (type) {
    case SampleType::UInt8:
      return visit(std::uint8_t{});
    case SampleType::Int8:
      return visit(std::int8_t{});
    case SampleType::UInt16:
      return visit(std::uint16_t{});
    case SampleType::Int16:
      return visit(std::int16_t{});
    case SampleType::UInt32:
      return visit(std::uint32_t{});
    case SampleType::Int32:
      return visit(std::int32_t{});
    case SampleType::Float64:
      return visit(double{});
    case SampleType::Float32:
      break;
  }
  // NOLINTEND(bugprone-branch-clone)
  return visit(float{});
}

/// Whether `value` is finite once it is a float, as the solver takes it.
template <class T>
bool isFiniteSample(T value) {
  return std::is_integral_v<T> || std::abs(static_cast<double>(value)) <= FLT_MAX;
}

std::int64_t sampleBytes(SampleType type);

/// NumPy's name: "uint16", "float32".
std::string_view sampleTypeName(SampleType type);

}  // namespace limpid
