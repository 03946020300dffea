#include "gpu/resident/cuda_residence.h"

#include <mutex>

#include "core/camera/scans.h"
#include "gpu/resident/resident_kernels.h"
#include "gpu/staging.h"

namespace limpid::gpu {
namespace {

using MemoryPool =
    std::unique_ptr<CUmemPoolHandle_st, Destroyer<cudaMemPool_t, cudaMemPoolDestroy>>;

/// cudaMalloc and cudaFree take as long as an iteration.
MemoryPool makePool(int device) {
  const cudaMemPoolProps kind{.allocType = cudaMemAllocationTypePinned,
                              .location = {cudaMemLocationTypeDevice, device}};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &kind), "starting");
  MemoryPool owned(pool);
  std::uint64_t kept = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "starting");
  return owned;
}

class CudaResidence final : public Residence,
                            public CameraScans,
                            public std::enable_shared_from_this<CudaResidence> {
 public:
  explicit CudaResidence(int device) : device_(device), stream_(device), pool_(makePool(device)) {}

  int gpu() const override { return device_; }

  void awaitOthers() const override {
    stream_.get();
    check(cudaStreamSynchronize(cudaStreamLegacy), "waiting for an array");
  }

  std::shared_ptr<void> allocate(std::int64_t bytes) const override {
    const std::shared_ptr<void> owned = roomFor<std::byte>(bytes);
    stream_.wait();
    return owned;
  }

  void copy(const Strided& from, const Strided& to, double offset) const override {
    copySamples(from, to, offset, stream_.get());
    stream_.wait();
  }

  void fetch(const Strided& from, std::span<std::byte> to) const override {
    std::shared_ptr<void> packed;
    if (!from.isDense()) {
      packed = allocate(std::ssize(to));
      copy(from, Strided::dense(packed.get(), from.extent, from.type), 0);
    }
    transfer(packed ? packed.get() : from.first, to.data(), to.size());
  }

  void send(std::span<const std::byte> from, const Strided& to) const override {
    copy(Strided::dense(sent(from).get(), to.extent, to.type), to, 0);
  }

  const CameraScans& scans() const override { return *this; }

  std::vector<RangeTally> ranges(const Strided& frame, const Cells& cells) const override {
    return fetched(scan<RangeTally>(frame, cells), cells);
  }

  std::vector<TopTally> tops(const Strided& frame, const Cells& cells,
                             TopBands top) const override {
    return fetched(scan<TopTally>(frame, cells, top), cells);
  }

  std::vector<LightTally> light(const Strided& frame, const Cells& cells,
                                double background) const override {
    return fetched(scan<LightTally>(frame, cells, background), cells);
  }

  void noise(const Strided& frame, const Cells& cells, double ceiling,
             const UseBlocks& use) const override {
    const std::int64_t count = voxelCount(countsOf(cells));
    const std::shared_ptr<NoiseBlock> sorted = roomFor<NoiseBlock>(count);
    sortBlocks(scan<NoiseTally>(frame, cells).get(), count,
               boxOf(cells.x[0], cells.y[0], cells.z[0]).extent, ceiling,
               roomFor<double>(count).get(), sorted.get(), stream_.get());
    const std::scoped_lock lock(stagingMutex_);
    const std::size_t bytes = count * sizeof(NoiseBlock);
    const std::span blocks(
        static_cast<NoiseBlock*>(staging_.acquire(0, static_cast<std::int64_t>(bytes))), count);
    transfer(sorted.get(), blocks.data(), bytes);
    use({blocks.begin(), std::ranges::lower_bound(blocks, kInfinite, {}, &NoiseBlock::level)});
  }

  void leaveOut(const Strided& floats, std::span<const std::int64_t> pixels) const override {
    if (!pixels.empty()) {
      leaveOutPixels(floats, sent(pixels).get(), std::ssize(pixels), stream_.get());
      stream_.wait();
    }
  }

  void scalePlanes(const Strided& floats, std::span<const float> factors, float background,
                   float ceiling) const override {
    scaleLight(floats, sent(factors).get(), background, ceiling, stream_.get());
    stream_.wait();
  }

 private:
  void transfer(const void* from, void* to, std::size_t bytes) const {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()),
          "transferring voxels");
    stream_.wait();
  }

  /// For this stream alone. It is freed in the stream's order, so it may be dropped once its kernel
  /// is launched.
  template <class T>
  std::shared_ptr<T> roomFor(std::int64_t count) const {
    void* memory = nullptr;
    cudaStream_t stream = stream_.get();
    check(cudaMallocFromPoolAsync(&memory, count * sizeof(T), pool_.get(), stream),
          "copying an array");
    return {static_cast<T*>(memory),
            [self = shared_from_this(), stream](T* own) { cudaFreeAsync(own, stream); }};
  }

  template <class T>
  std::shared_ptr<T> sent(std::span<const T> values) const {
    const std::shared_ptr<T> copy = roomFor<T>(std::ssize(values));
    transfer(values.data(), copy.get(), values.size_bytes());
    return copy;
  }

  template <class T>
  std::vector<T> fetched(const std::shared_ptr<T>& ofEach, const Cells& cells) const {
    std::vector<T> values(voxelCount(countsOf(cells)));
    transfer(ofEach.get(), values.data(), values.size() * sizeof(T));
    return values;
  }

  template <class Tally, class... Arguments>
  std::shared_ptr<Tally> scan(const Strided& frame, const Cells& cells,
                              Arguments... arguments) const {
    std::vector<Stretch> stretches;
    for (const int axis : kAxes) {
      stretches.insert(stretches.end(), cells[axis].begin(), cells[axis].end());
    }
    const std::shared_ptr<Tally> tallies = roomFor<Tally>(voxelCount(countsOf(cells)));
    launchScan(Scan<Tally>{frame, sent<Stretch>(stretches).get(), countsOf(cells), tallies.get(),
                           stream_.get()},
               arguments...);
    return tallies;
  }

  int device_;
  Stream stream_;
  MemoryPool pool_;
  mutable std::mutex stagingMutex_;
  mutable Staging staging_;
};

}  // namespace

std::shared_ptr<const Residence> makeCudaResidence(int device) {
  return std::make_shared<CudaResidence>(device);
}

}  // namespace limpid::gpu
