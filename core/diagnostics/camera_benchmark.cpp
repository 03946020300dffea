#include "core/diagnostics/camera_benchmark.h"

#include <array>

#include "core/base/mapped.h"
#include "core/psf/model.h"

namespace limpid {
namespace {

struct CameraStack {
  const char* name;
  Modality modality;
  Index3 extent;
  double pixel;
  double step;
};

constexpr std::array<CameraStack, 6> kCameraStacks{
    {{"widefield_2048", Modality::Widefield, {2048, 2048, 60}, 0.065, 0.2},
     {"widefield_2304", Modality::Widefield, {2304, 2304, 40}, 0.065, 0.25},
     {"spinning_disk_1200", Modality::SpinningDisk, {1200, 1200, 80}, 0.11, 0.2},
     {"confocal_1024", Modality::Confocal, {1024, 1024, 50}, 0.05, 0.15},
     {"confocal_3200", Modality::Confocal, {3200, 3200, 30}, 0.05, 0.15},
     {"confocal_4096", Modality::Confocal, {4096, 4096, 30}, 0.05, 0.15}}};

}  // namespace

std::vector<CameraTiming> timeCameraStacks(const Backend& backend, const std::stop_token& stop) {
  return mapped(kCameraStacks, [&](const CameraStack& camera) {
    const Optics optics{.modality = camera.modality,
                        .numericalAperture = 1.4,
                        .immersionIndex = 1.518,
                        .sampleIndex = 1.518,
                        .emission = 520,
                        .excitation = 488};
    const Volume psf =
        generatePsf(optics, {{camera.pixel, camera.pixel, camera.step}, {}, camera.extent}, stop);
    CameraTiming timing{camera.name, camera.extent, psf.extent()};
    const Plan plan = makePlan(backend, camera.extent, psf.extent(), Boundary::Open);
    if (peakBytes(backend, plan, {}, SampleType::UInt16, false) < 0.9 * backend.freeBytes()) {
      timing.iteration =
          timeIteration(backend, plan, {camera.name}, randomStack(camera.extent), {&psf, 1}, stop);
    }
    return timing;
  });
}

}  // namespace limpid
