#include "core/solve/method.h"

#include <algorithm>
#include <numeric>

#include "core/psf/light.h"
#include "core/solve/back_projector.h"
#include "core/solve/denoiser.h"
#include "core/solve/richardson_lucy.h"

namespace limpid {
namespace {

/// The layers from the middle that hold all but `share` of the light.
std::int64_t layersHolding(const std::vector<double>& profile, double share) {
  const std::int64_t middle = std::ssize(profile) / 2;
  const double total = std::reduce(profile.begin(), profile.end());
  std::int64_t layers = 0;
  for (double held = profile[middle]; held < (1 - share) * total && layers < middle;) {
    ++layers;
    held += profile[middle - layers] +
            (middle + layers < std::ssize(profile) ? profile[middle + layers] : 0);
  }
  return layers;
}

/// Of the PSF in the frame's first and last plane, or of the one for all planes.
std::vector<Triple<std::vector<double>>> profilesAtEnds(const Blur& blur) {
  if (!blur.followsDepth()) {
    return {lightProfiles(blur.kernel)};
  }
  return {lightProfiles(blur.kernelAt(0)),
          lightProfiles(blur.kernelAt(std::ssize(blur.weights.front()) - 1))};
}

class Deconvolution final : public Method {
 public:
  Deconvolution(const ChannelSettings& settings, std::shared_ptr<const Blur> blur)
      : Method(settings), blur_(std::move(blur)) {}

  Gaps gaps() const override { return Gaps::Inferred; }

  SolveCost cost(const Backend& backend, const SolveShape& shape) const override {
    constexpr double kCostOfKernel = 0.2;
    const Plan plan = planFor(backend, shape);
    // On the CPU, the marked copy is gone before the mask takes its room.
    const bool converted =
        shape.marked ? backend.id() != "cpu"
                     : shape.type != SampleType::UInt16 && shape.type != SampleType::Float32;
    return {bytesOf(backend, plan, shape),
            4 * ((converted ? voxelCount(shape.extent) : 0) +
                 (sharpens() ? 4 : plan.kernels) * voxelCount(plan.psf)),
            backend.secondsPerIteration(plan.transform) * (1 + kCostOfKernel * (plan.kernels - 1))};
  }

  std::unique_ptr<Solver> start(const Backend& backend, const SolveProblem& problem,
                                const Box& solved, const SolveShape& shape,
                                Earlier earlier) const override {
    const Plan plan = planFor(backend, shape);
    if (!earlier.solver || static_cast<RichardsonLucy&>(*earlier.solver).plan() != plan ||
        (sharpens() && !earlier.hasBlur)) {
      earlier = {};
      earlier.solver = makeSolver(backend, plan);
    } else if (!earlier.hasBlur) {
      static_cast<RichardsonLucy&>(*earlier.solver).setKernels(blur_->kernels());
    }
    auto& solver = static_cast<RichardsonLucy&>(*earlier.solver);
    if (!earlier.hasCounts) {
      solver.dropData();
      problem.useCounts(solved, gaps(), [&](const Volume& counts) { solver.setData(counts); });
    }
    if (plan.kernels > 1) {
      solver.setWeights([&](std::size_t term, std::int64_t plane) {
        return blur_->weightAt(term, planeInFrame(solved.origin.z + plane, problem, shape));
      });
    }
    if (accelerationOf(settings().solver) == Acceleration::Preconditioned) {
      solver.setGains(
          {mostDetailGain(*blur_, shape.extent), settings().solver.preconditionedIterations});
    }
    solver.restart(settings().solver, problem.levels, settings().voxelSize,
                   settings().scaleToWholePsf ? blur_->lightShare : 1, problem.conventions);
    if (problem.earlierEstimate) {
      solver.continueFrom(*problem.earlierEstimate);
    }
    return std::move(earlier.solver);
  }

 private:
  Index3 reach() const override {
    // An iteration blurs and blurs back, so it reaches twice as far as the light does, and what is
    // missing beyond that seeps in a little with each one. Along z the data say least about where
    // light came from.
    constexpr Index3 kReaches{3, 3, 4};
    constexpr std::int64_t kForRegularisers = 8;
    Index3 width;
    for (const Triple<std::vector<double>>& profiles : profilesAtEnds(*blur_)) {
      for (const int axis : kAxes) {
        width[axis] = std::max({width[axis], kReaches[axis] * layersHolding(profiles[axis], 0.01),
                                2 * layersHolding(profiles[axis], 0.002),
                                isRegularised(settings().solver) ? kForRegularisers : 0,
                                sharpens() ? kernelExtent()[axis] : 0});
      }
    }
    return width;
  }

  std::int64_t planeInFrame(std::int64_t plane, const SolveProblem& problem,
                            const SolveShape& shape) const {
    const std::int64_t planes = problem.voxels->extent().z;
    const bool liesBefore = problem.wrappedPlanes > 0 && plane >= planes - problem.wrappedPlanes;
    plane += problem.firstPlane - (liesBefore ? planes : 0);
    // The window of a part of a periodic frame goes around it.
    const bool wraps = settings().solver.boundary == Boundary::Periodic && !shape.isWholeFrame;
    return wraps ? wrapIndex(plane, std::ssize(blur_->weights.front())) : plane;
  }

  bool sharpens() const { return settings().solver.backProjector != BackProjector::Adjoint; }

  Index3 kernelExtent() const {
    return sharpens() ? backProjectorExtent(blur_->kernel.extent()) : blur_->kernel.extent();
  }

  std::int64_t bytesOf(const Backend& backend, const Plan& plan, const SolveShape& shape) const {
    return peakBytes(backend, plan, settings().solver,
                     shape.marked ? SampleType::Float32 : shape.type, shape.masked);
  }

  /// The fastest may also be the smallest.
  Plan planFor(const Backend& backend, const SolveShape& shape) const {
    const auto aimedAt = [&](Aim aim) {
      Plan plan = makePlan(backend, shape.extent, kernelExtent(), boundaryOf(shape), aim);
      plan.kernels = sharpens() ? 1 : static_cast<int>(blur_->kernels().size());
      return plan;
    };
    return std::ranges::min(aimedAt(Aim::Speed), aimedAt(shape.aim), {},
                            [&](const Plan& plan) { return bytesOf(backend, plan, shape); });
  }

  std::unique_ptr<Solver> makeSolver(const Backend& backend, const Plan& plan) const {
    if (!sharpens()) {
      return std::make_unique<RichardsonLucy>(backend, plan, blur_->kernels());
    }
    const ProjectorPair pair = makeBackProjector(blur_->kernel, settings().solver.backProjector);
    auto solver = std::make_unique<RichardsonLucy>(backend, plan, std::span(&pair.psf, 1));
    solver->setBackProjector(pair.matched);
    return solver;
  }

  std::shared_ptr<const Blur> blur_;
};

class Denoising final : public Method {
 public:
  using Method::Method;

  bool needsPacing() const override { return true; }
  Gaps gaps() const override { return Gaps::Closed; }

  SolveCost cost(const Backend& backend, const SolveShape& shape) const override {
    const FftGrid fft = makePlan(backend, shape.extent, {1, 1, 1}, boundaryOf(shape)).transform;
    return {Denoiser::peakBytes(backend, shape.extent, boundaryOf(shape)),
            4 * (voxelCount(fft.grid) + (shape.marked ? voxelCount(shape.extent) : 0)),
            backend.secondsPerIteration(fft)};
  }

  std::unique_ptr<Solver> start(const Backend& backend, const SolveProblem& problem,
                                const Box& solved, const SolveShape& shape,
                                Earlier earlier) const override {
    earlier = {};
    SolverSettings solver = settings().solver;
    solver.boundary = boundaryOf(shape);
    std::unique_ptr<Denoiser> denoiser;
    problem.useCounts(solved, gaps(), [&](const Volume& counts) {
      denoiser = std::make_unique<Denoiser>(backend, counts, solver, settings().denoiseStep,
                                            problem.levels, settings().voxelSize);
    });
    denoiser->follow(problem.denoisingRates);
    return denoiser;
  }

 private:
  // A step looks two voxels far at the most, and little gets much farther than a few steps do.
  Index3 reach() const override { return {16, 16, 16}; }
};

}  // namespace

Index3 Method::halo(Index3 regionExtent, Index3 frameExtent) const {
  Index3 width = *(reach_ = reach_ ? reach_ : reach());
  for (const int axis : kAxes) {
    // A small region is all edge, and needs more.
    if (regionExtent[axis] < frameExtent[axis] && !needsPacing()) {
      width[axis] += std::max<std::int64_t>(width[axis] - regionExtent[axis] / 2, 0);
    }
    width[axis] = frameExtent[axis] > 1 ? width[axis] : 0;
  }
  return width;
}

Box Method::window(const Box& region, Index3 frameExtent) const {
  const Box whole = wholeBox(frameExtent);
  const Index3 width = region == whole ? Index3() : halo(region.extent, frameExtent);
  const Box withHalo{region.origin - width, region.extent + width + width};
  if (settings_.solver.boundary == Boundary::Open) {
    return intersection(withHalo, whole);
  }
  // The whole frame needs no margin, which a part has beside its halo.
  return voxelCount(withHalo.extent + width) < voxelCount(frameExtent) ? withHalo : whole;
}

std::unique_ptr<const Method> methodFor(const ChannelSettings& settings,
                                        std::shared_ptr<const Blur> blur) {
  if (settings.deconvolves()) {
    return std::make_unique<Deconvolution>(settings, std::move(blur));
  }
  return settings.isLeftAlone() ? nullptr : std::make_unique<Denoising>(settings);
}

}  // namespace limpid
