#include "app/python/array_stack.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/engine/devices.h"
#include "core/io/info_json.h"
#include "core/io/input_file.h"
#include "core/io/opened_stack.h"
#include "core/io/stack_limits.h"

namespace limpid::python {
namespace {

/// Turns a row of samples of some type, `stride` apart, into dense ones of a type of Limpid's.
using RowReader = void (*)(const std::byte* from, std::int64_t stride, bool swapped,
                           std::span<std::byte> to);

template <class From, class To>
void readRow(const std::byte* from, std::int64_t stride, bool swapped, std::span<std::byte> to) {
  if (std::is_same_v<From, To> && stride == sizeof(From) && !swapped) {
    std::memcpy(to.data(), from, to.size());
    return;
  }
  for (std::size_t at = 0; at < to.size(); at += sizeof(To), from += stride) {
    std::array<std::byte, sizeof(From)> bytes{};
    swapped ? std::reverse_copy(from, from + bytes.size(), bytes.begin())
            : std::copy_n(from, bytes.size(), bytes.begin());
    const auto value = static_cast<To>(std::bit_cast<From>(bytes));
    std::memcpy(&to[at], &value, sizeof(To));
  }
}

void readHalfRow(const std::byte* from, std::int64_t stride, bool swapped,
                 std::span<std::byte> to) {
  readRow<std::uint16_t, std::uint16_t>(from, stride, swapped, to.first(to.size() / 2));
  widenSamples(to, SampleType::UInt16, true, {});
}

struct ArrayType {
  SampleType readAs;
  RowReader read;
  bool isOwn = true;
};

const ArrayType& arrayTypeOf(std::string_view code) {
  using enum SampleType;
  static const std::map<std::string, ArrayType, std::less<>> kTypes{
      {"b1", {UInt8, readRow<std::uint8_t, std::uint8_t>}},
      {"u1", {UInt8, readRow<std::uint8_t, std::uint8_t>}},
      {"i1", {Int8, readRow<std::int8_t, std::int8_t>}},
      {"u2", {UInt16, readRow<std::uint16_t, std::uint16_t>}},
      {"i2", {Int16, readRow<std::int16_t, std::int16_t>}},
      {"u4", {UInt32, readRow<std::uint32_t, std::uint32_t>}},
      {"i4", {Int32, readRow<std::int32_t, std::int32_t>}},
      {"f4", {Float32, readRow<float, float>}},
      {"f8", {Float64, readRow<double, double>}},
      {"f2", {Float32, readHalfRow, false}},
      {"u8", {Float64, readRow<std::uint64_t, double>, false}},
      {"i8", {Float64, readRow<std::int64_t, double>, false}},
      {"f16", {Float64, readRow<long double, double>, false}}};
  return kTypes.at(std::string(code.substr(1)));
}

/// Arrays on one GPU share it, and so its spare memory.
std::shared_ptr<const Residence> residenceOn(int gpu) {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<const Residence>> open;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Residence> residence = open[gpu].lock();
  if (!residence) {
    open[gpu] = residence = openDevice(fmt::format("cuda:{}", gpu))->makeResidence();
  }
  return residence;
}

}  // namespace

ArrayStack::ArrayStack(ArrayLayout layout, std::string_view metadata) : layout_(std::move(layout)) {
  const auto [timePoints, channels, z, y, x] = layout_.shape;
  try {
    checkPlaneSize(x, y);
    multiplyPlanes(multiplyPlanes(multiplyPlanes(1, z), channels), timePoints);
  } catch (const BadFile& problem) {
    throw UsageError(fmt::format("The array cannot be used: {}", problem.what()));
  }
  info_ =
      withMetadataOf(metadata, {{x, y, z}, channels, timePoints, arrayTypeOf(layout_.type).readAs});
}

const std::shared_ptr<const Residence>& ArrayStack::residence() const {
  std::call_once(arrived_, [this] {
    if (layout_.gpu) {
      residence_ = residenceOn(*layout_.gpu);
      residence_->awaitOthers();
    }
  });
  return residence_;
}

Strided ArrayStack::samplesOf(Frame frame, const Box& box) const {
  if (!contains(info_, frame, box)) {
    throw std::logic_error("Voxels outside an array were asked for.");
  }
  const auto [time, channel, z, y, x] = layout_.strides;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python gives addresses as numbers.
  auto* first = reinterpret_cast<std::byte*>(layout_.address);
  return Strided{
      first + frame.time * time + frame.channel * channel, info_.extent, {x, y, z}, info_.type}
      .window(box);
}

void ArrayStack::read(Frame frame, const Box& box, std::span<std::byte> voxels) const {
  requireReadable(info_, frame, box, voxels);
  const Strided from = samplesOf(frame, box);
  const std::int64_t rowBytes = box.extent.x * sampleBytes(info_.type);
  if (residence()) {
    residence()->fetch(from, voxels.first(rowBytes * box.extent.y * box.extent.z));
    return;
  }
  const RowReader readOne = arrayTypeOf(layout_.type).read;
  const Index3 rows{1, box.extent.y, box.extent.z};
  forEachIndex(rows, [&](Index3 row) {
    readOne(from.address(row), from.strides.x, layout_.type.front() == '>',
            voxels.subspan(linearIndex(row, rows) * rowBytes, rowBytes));
  });
}

Volume ArrayStack::readBox(Frame frame, const Box& box, std::stop_token stop) const {
  const Strided samples = samplesOf(frame, box);
  if (residence()) {
    return Volume(Resident{residence(), samples}, info_.voxelSize);
  }
  const bool isAligned =
      reinterpret_cast<std::uintptr_t>(samples.first) % sampleBytes(info_.type) == 0;
  return arrayTypeOf(layout_.type).isOwn && layout_.type.front() != '>' && isAligned &&
                 samples.isDense()
             ? Volume::lent(samples, info_.voxelSize)
             : Source::readBox(frame, box, stop);
}

void ArrayStack::write(Frame frame, Index3 origin, const Volume& part) {
  requireWritable(info_, frame, origin, part);
  const Strided to = samplesOf(frame, {origin, part.extent()});
  if (const Resident* from = part.resident(); from && from->residence == residence()) {
    residence()->copy(from->samples, to, 0);
  } else if (residence()) {
    residence()->send(part.bytes(), to);
  } else {
    const float* voxels = part.voxels().data();
    parallelFor(to.extent.z, [&](std::int64_t z) {
      for (Index3 row{0, 0, z}; row.y < to.extent.y; ++row.y) {
        const float* values = voxels + linearIndex(row, to.extent);
        auto* first = reinterpret_cast<float*>(to.address(row));
        const std::int64_t step = to.strides.x / std::int64_t{sizeof(float)};
        for (std::int64_t x = 0; x < to.extent.x; ++x) {
          first[x * step] = values[x];
        }
      }
    });
  }
}

}  // namespace limpid::python
