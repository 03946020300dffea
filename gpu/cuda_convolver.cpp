#include "gpu/cuda_convolver.h"

#include <algorithm>
#include <cstring>

#include "core/base/parallel.h"
#include "gpu/penalty_kernel.h"
#include "gpu/step_kernels.h"
#include "gpu/volume_kernels.h"

namespace limpid::gpu {
namespace {

constexpr std::int64_t kChunkBytes = Staging::kChunkBytes;

/// Copies rows of `rowBytes` to rows of `pitch`, with zeros between. One thread cannot keep up with
/// the bus.
void copyRows(const std::byte* from, std::int64_t rowBytes, std::byte* to, std::int64_t pitch,
              std::int64_t rows) {
  const std::int64_t share = std::max<std::int64_t>(kChunkBytes / 8 / pitch, 1);
  parallelFor((rows + share - 1) / share, [&](std::int64_t part) {
    for (std::int64_t row = part * share; row < std::min(rows, (part + 1) * share); ++row) {
      std::memcpy(to + row * pitch, from + row * rowBytes, rowBytes);
      std::memset(to + row * pitch + rowBytes, 0, pitch - rowBytes);
    }
  });
}

/// A volume's rows, divided into transfers.
struct Chunks {
  Chunks(Index3 extent, std::int64_t pitch)
      : rows(extent.y * extent.z),
        rowsEach(std::clamp<std::int64_t>(kChunkBytes / pitch, 1, rows)),
        count((rows + rowsEach - 1) / rowsEach),
        bytes(rowsEach * pitch) {}

  std::int64_t firstRow(std::int64_t chunk) const { return chunk * rowsEach; }
  std::int64_t rowsIn(std::int64_t chunk) const {
    return std::min(rowsEach, rows - firstRow(chunk));
  }

  std::int64_t rows;
  std::int64_t rowsEach;
  std::int64_t count;
  std::int64_t bytes;
};

/// Dense, with zeros to fill each row. It is `from` itself if that is so already.
Resident withRowsOf(std::int64_t rowLength, const Resident& from, const Stream& stream) {
  constexpr std::uintptr_t kWidestLoad = 64;
  const Strided& given = from.samples;
  if (given.extent.x == rowLength && given.isDense() &&
      reinterpret_cast<std::uintptr_t>(given.first) % kWidestLoad == 0) {
    return from;
  }
  const Index3 extent{rowLength, given.extent.y, given.extent.z};
  const std::int64_t bytes = voxelCount(extent) * sampleBytes(given.type);
  const std::shared_ptr<void> memory = from.residence->allocate(bytes);
  if (rowLength > given.extent.x) {
    check(cudaMemsetAsync(memory.get(), 0, bytes, stream.get()), "receiving voxels");
    stream.wait();
  }
  const Strided padded = Strided::dense(memory.get(), extent, given.type);
  from.residence->copy(given, padded.window(wholeBox(given.extent)), 0);
  return {from.residence, padded, memory};
}

}  // namespace

CudaConvolver::CudaConvolver(int device, Index3 grid) : stream_(device), grid_(toInt3(grid)) {}

Buffer CudaConvolver::upload(const Volume& volume, std::int64_t rowLength) {
  const std::int64_t rowBytes = volume.extent().x * sampleBytes(volume.type());
  const std::int64_t pitch = rowLength * sampleBytes(volume.type());
  const Chunks chunks(volume.extent(), pitch);
  if (const Resident* from = stream_.residentHere(volume)) {
    const Resident rows = withRowsOf(rowLength, *from, stream_);
    return {rows.samples.first,
            [rows, stream = stream_.get()](void*) { cudaStreamSynchronize(stream); }};
  }
  Buffer buffer = allocate(chunks.rows * pitch);
  for (std::int64_t chunk = 0; chunk < chunks.count; ++chunk) {
    void* stage = staging_.acquire(chunk, chunks.bytes);
    copyRows(&volume.bytes()[chunks.firstRow(chunk) * rowBytes], rowBytes,
             static_cast<std::byte*>(stage), pitch, chunks.rowsIn(chunk));
    check(cudaMemcpyAsync(buffer.get<std::byte>() + chunks.firstRow(chunk) * pitch, stage,
                          chunks.rowsIn(chunk) * pitch, cudaMemcpyHostToDevice, stream_.get()),
          "receiving voxels");
    staging_.lend(chunk, stream_);
  }
  return buffer;
}

void CudaConvolver::download(const float* from, Index3 origin, Scaling scaling, Volume& part) {
  const std::int64_t rowBytes = part.extent().x * std::int64_t{sizeof(float)};
  const Chunks chunks(part.extent(), rowBytes);
  const auto gather = [&](std::int64_t chunk, void* to) {
    gatherRows({.from = from + offsetOf(toInt3(origin), grid_),
                .grid = grid_,
                .extent = toInt3(part.extent()),
                .firstRow = chunks.firstRow(chunk),
                .rows = static_cast<int>(chunks.rowsIn(chunk)),
                .scaling = scaling,
                .to = static_cast<float*>(to)},
               stream_.get());
  };
  if (const Resident* to = stream_.residentHere(part)) {
    for (std::int64_t chunk = 0; chunk < chunks.count; ++chunk) {
      gather(chunk, to->samples.first + chunks.firstRow(chunk) * rowBytes);
    }
    stream_.wait();
    return;
  }
  for (std::int64_t chunk = 0; chunk <= chunks.count; ++chunk) {
    if (chunk < chunks.count) {
      gather(chunk, staging_.acquire(chunk, chunks.bytes));
      staging_.lend(chunk, stream_);
    }
    if (const std::int64_t arrived = chunk - 1; arrived >= 0) {
      copyRows(static_cast<const std::byte*>(staging_.acquire(arrived, chunks.bytes)), rowBytes,
               &part.bytes()[chunks.firstRow(arrived) * rowBytes], rowBytes,
               chunks.rowsIn(arrived));
    }
  }
}

Fraction<double> CudaConvolver::download(const Fraction<double>* sums) {
  Fraction<double> values;
  check(cudaMemcpyAsync(&values, sums, sizeof(values), cudaMemcpyDeviceToHost, stream_.get()),
        "computing");
  stream_.wait();
  return values;
}

void CudaConvolver::find(const PenaltySlopes& slopes) {
  launchPenalty(slopes, stream_.get());
}

void CudaConvolver::runOnCells(const CellStep& step) {
  runCellStep(step, stream_.get());
}

void CudaConvolver::clearSums(const Pass& pass) const {
  if (pass.sums != nullptr) {
    check(cudaMemsetAsync(pass.sums, 0, sizeof(*pass.sums), stream_.get()), "computing");
  }
}

}  // namespace limpid::gpu
