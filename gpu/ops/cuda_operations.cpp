#include "gpu/ops/cuda_operations.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "gpu/ops/kernels.h"
#include "gpu/staging.h"

namespace limpid::gpu {
namespace {

constexpr std::int64_t kFloatBytes = sizeof(float);

/// A volume's voxels, divided into transfers.
struct Transfers {
  explicit Transfers(Index3 extent)
      : voxels(voxelCount(extent)),
        each(std::min(voxels, Staging::kChunkBytes / kFloatBytes)),
        count((voxels + each - 1) / each) {}

  std::int64_t first(std::int64_t chunk) const { return chunk * each; }
  std::int64_t size(std::int64_t chunk) const { return std::min(each, voxels - first(chunk)); }

  std::int64_t voxels;
  std::int64_t each;
  std::int64_t count;
};

/// One thread cannot keep up with the bus.
void copyInParallel(const float* from, std::int64_t count, float* to) {
  constexpr std::int64_t kShare = 1 << 19;
  parallelFor((count + kShare - 1) / kShare, [&](std::int64_t share) {
    const std::int64_t first = share * kShare;
    std::copy_n(from + first, std::min(kShare, count - first), to + first);
  });
}

/// Device memory for a kernel's small tables, which is kept from one launch to the next.
class Scratch {
 public:
  template <class T>
  T* reserve(std::size_t count, const Stream& stream) {
    if (const std::size_t bytes = count * sizeof(T); bytes > bytes_) {
      buffer_ = stream.allocate(static_cast<std::int64_t>(bytes));
      bytes_ = bytes;
    }
    return buffer_.get<T>();
  }

  template <class Values>
  auto* send(const Values& values, const Stream& stream) {
    auto* to = reserve<typename Values::value_type>(values.size(), stream);
    check(cudaMemcpyAsync(to, values.data(), std::span(values).size_bytes(), cudaMemcpyHostToDevice,
                          stream.get()),
          "receiving a table");
    return to;
  }

 private:
  Buffer buffer_;
  std::size_t bytes_ = 0;
};

class CudaOperations final : public Operations {
 public:
  explicit CudaOperations(int device) : stream_(device) {}

  DeviceVolume allocate(Index3 extent) override {
    auto buffer = std::make_shared<Buffer>(stream_.allocate(voxelCount(extent) * kFloatBytes));
    return {buffer->get(), toInt3(extent), buffer};
  }

  DeviceVolume upload(const Volume& volume, const Box& box, double offset) override {
    DeviceVolume copy = allocate(box.extent);
    if (const Resident* from = stream_.residentHere(volume);
        from && wholeBox(volume.extent()).contains(box)) {
      home_.residence = from->residence;
      home_.residence->copy(from->samples.window(box), Strided::dense(copy.voxels, box.extent),
                            offset);
      return copy;
    }
    const Transfers transfers(box.extent);
    for (std::int64_t chunk = 0; chunk < transfers.count; ++chunk) {
      float* stage = stageFor(transfers, chunk);
      convertVoxels(volume, box, offset, transfers.first(chunk), transfers.size(chunk), stage);
      transfer(stage, copy.voxels + transfers.first(chunk), transfers, chunk);
    }
    return copy;
  }

  Volume download(const DeviceVolume& volume) override {
    const Index3 extent = toIndex3(volume.extent);
    if (home_.residence) {
      const Resident kept = home_.floatsBeside(extent);
      wait();
      kept.residence->copy(Strided::dense(volume.voxels, extent), kept.samples, 0);
      return Volume(kept);
    }
    Volume copy(extent);
    const Transfers transfers(copy.extent());
    for (std::int64_t chunk = 0; chunk <= transfers.count; ++chunk) {
      if (chunk < transfers.count) {
        transfer(volume.voxels + transfers.first(chunk), stageFor(transfers, chunk), transfers,
                 chunk);
      }
      if (const std::int64_t arrived = chunk - 1; arrived >= 0) {
        copyInParallel(stageFor(transfers, arrived), transfers.size(arrived),
                       &copy.voxels()[transfers.first(arrived)]);
      }
    }
    return copy;
  }

  void wait() override { stream_.wait(); }

  void fill(const DeviceVolume& to, const Formula& formula) override {
    launchFill(to, formula, stream_.get());
  }

  void filter(const DeviceVolume& from, const DeviceVolume& to, const FilterPass& pass) override {
    const auto send = [&](const LineFilter& line, int slot) {
      return LineTables{scratch_[slot].send(line.weights, stream_),
                        scratch_[slot + 1].send(line.sources, stream_),
                        static_cast<int>(line.weights.size())};
    };
    launchFilter(from, to, pass.axis, send(pass.alongAxis, 0), send(pass.alongX, 2), stream_.get());
  }

  void project(const DeviceVolume& from, const DeviceVolume& to, int axis,
               Projection kind) override {
    launchProjection(from, to, axis, kind, stream_.get());
  }

  std::vector<Moments> correlate(Window reference, std::span<const Window> others,
                                 Int3 extent) override {
    CorrelationJob job{reference, scratch_[0].send(others, stream_),
                       static_cast<int>(others.size()), extent};
    std::vector<Moments> parts(job.partCount());
    job.parts = scratch_[1].reserve<Moments>(parts.size(), stream_);
    launchCorrelation(job, stream_.get());
    check(cudaMemcpyAsync(parts.data(), job.parts, std::span(parts).size_bytes(),
                          cudaMemcpyDeviceToHost, stream_.get()),
          "correlating");
    wait();
    return addUpParts(parts, others.size());
  }

 private:
  float* stageFor(const Transfers& transfers, std::int64_t chunk) {
    return static_cast<float*>(staging_.acquire(chunk, transfers.each * kFloatBytes));
  }

  void transfer(const float* from, float* to, const Transfers& transfers, std::int64_t chunk) {
    check(cudaMemcpyAsync(to, from, transfers.size(chunk) * kFloatBytes, cudaMemcpyDefault,
                          stream_.get()),
          "transferring voxels");
    staging_.lend(chunk, stream_);
  }

  Stream stream_;
  Staging staging_;
  std::array<Scratch, 4> scratch_;
  Resident home_;
};

}  // namespace

std::shared_ptr<Operations> makeCudaOperations(int device) {
  return std::make_shared<CudaOperations>(device);
}

}  // namespace limpid::gpu
