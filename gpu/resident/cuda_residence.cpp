#include "gpu/resident/cuda_residence.h"

#include "core/camera/scans.h"
#include "gpu/resident/resident_kernels.h"
#include "gpu/runtime.h"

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
    void* memory = nullptr;
    cudaStream_t stream = stream_.get();
    check(cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), stream), "copying an array");
    const std::shared_ptr<void> owned(
        memory, [self = shared_from_this(), stream](void* own) { cudaFreeAsync(own, stream); });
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

  std::vector<RangeTally> ranges(const Strided& frame, Boxes boxes) const override {
    return scan<RangeTally>(frame, boxes);
  }

  std::vector<TopTally> tops(const Strided& frame, Boxes boxes, TopBands top) const override {
    return scan<TopTally>(frame, boxes, top);
  }

  std::vector<LightTally> light(const Strided& frame, Boxes boxes,
                                double background) const override {
    return scan<LightTally>(frame, boxes, background);
  }

  std::vector<NoiseTally> noise(const Strided& frame, Boxes boxes) const override {
    return scan<NoiseTally>(frame, boxes);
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

  /// It is freed in the stream's order, so it may be dropped once its kernel is launched.
  template <class T>
  std::shared_ptr<T> sent(std::span<const T> values) const {
    const std::shared_ptr<void> copy = allocate(static_cast<std::int64_t>(values.size_bytes()));
    transfer(values.data(), copy.get(), values.size_bytes());
    return std::static_pointer_cast<T>(copy);
  }

  template <class Tally, class... Arguments>
  std::vector<Tally> scan(const Strided& frame, Boxes boxes, Arguments... arguments) const {
    const std::size_t bytes = boxes.size() * sizeof(Tally);
    const std::shared_ptr<void> found = allocate(static_cast<std::int64_t>(bytes));
    launchScan(Scan<Tally>{frame, sent(boxes).get(), static_cast<Tally*>(found.get()),
                           static_cast<unsigned>(boxes.size()), stream_.get()},
               arguments...);
    std::vector<Tally> tallies(boxes.size());
    transfer(found.get(), tallies.data(), bytes);
    return tallies;
  }

  int device_;
  Stream stream_;
  MemoryPool pool_;
};

}  // namespace

std::shared_ptr<const Residence> makeCudaResidence(int device) {
  return std::make_shared<CudaResidence>(device);
}

}  // namespace limpid::gpu
