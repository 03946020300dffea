#include "tests/support/solving.h"

#include <cmath>
#include <random>

#include "tests/support/volumes.h"

namespace limpid::test {

Volume lopsidedPsf(Index3 extent, unsigned seed) {
  const auto share = [&](double part) {
    return Vector3{part * extent.x, part * extent.y, part * extent.z};
  };
  const Volume envelope = gaussianVolume(extent, share(0.35), share(0.3));
  const Volume grain = randomVolume(extent, seed, 0.2, 1);
  const Volume psf = makeVolume(extent, [&](Index3 at) { return envelope[at] * grain[at]; });
  const double total = sum(psf);
  return makeVolume(extent, [&](Index3 at) { return psf[at] / total; });
}

Volume spottedStack(Index3 extent, unsigned seed) {
  std::mt19937 random(seed);
  Volume stack(extent, SampleType::UInt16);
  forEachIndex(extent, [&](Index3 at) {
    const int light = 10 + (2 * at.x > extent.x ? 40 : 5) + (random() % 50 == 0 ? 600 : 0);
    stack.voxels<std::uint16_t>()[linearIndex(at, extent)] =
        std::poisson_distribution<>(light)(random);
  });
  return stack;
}

Volume blurDirectly(const Volume& truth, const Volume& psf) {
  const Index3 centre{psf.extent().x / 2, psf.extent().y / 2, psf.extent().z / 2};
  Volume blurred = makeVolume(truth.extent(), [](Index3) { return 0; });
  forEachIndex(truth.extent(), [&](Index3 source) {
    if (truth[source] != 0) {
      forEachIndex(psf.extent(), [&](Index3 tap) {
        if (const Index3 at = source + tap - centre; wholeBox(truth.extent()).contains(at)) {
          blurred[at] += truth[source] * psf[tap];
        }
      });
    }
  });
  return blurred;
}

Volume solve(const Backend& backend, const Problem& problem, std::optional<FftGrid> transform) {
  Plan plan =
      makePlan(backend, problem.data.extent(), problem.psf.extent(), problem.settings.boundary);
  plan.transform = transform.value_or(plan.transform);
  plan.kernels = problem.kernels;
  std::vector<Volume> kernels;
  kernels.push_back(toFloat(problem.psf));
  while (std::ssize(kernels) < plan.kernels) {
    kernels.push_back(lopsidedPsf(problem.psf.extent(), kernels.size()));
  }
  RichardsonLucy solver(backend, plan, kernels);
  if (plan.kernels > 1) {
    solver.setWeights([&](std::size_t k, std::int64_t z) {
      return (1.2 + std::sin(0.3 * z + 2.0 * k)) / plan.kernels;
    });
  }
  solver.setData(problem.data);
  solver.setGains({problem.mostGain, problem.settings.preconditionedIterations});
  Levels levels{{problem.background, problem.noiseFloor.value_or(problem.background)}};
  levels.ceiling = problem.ceiling;
  solver.restart(problem.settings, withLightOf(problem.data, levels, false), problem.voxelSize);
  while (solver.iteration() < problem.iterations) {
    solver.iterate();
  }
  Volume result(problem.data.extent());
  solver.estimate({}, result);
  return result;
}

Volume convolve(Convolver& convolver, const Volume& signal, Pass::Input direction,
                const Volume& weights) {
  const Int3 grid = toInt3(signal.extent());
  const Buffer voxels = convolver.upload(signal, grid.x);
  const Buffer planes = weights.bytes().empty() ? Buffer() : convolver.upload(weights, grid.z);
  convolver.run(
      {.step = formulas::Load{grid, formulas::Probe::at(voxels.get())}, .rows = {grid.y, grid.z}});
  convolver.run({.input = direction,
                 .step = formulas::Store{grid, voxels.get()},
                 .rows = {grid.y, grid.z},
                 .feedsNextPass = false,
                 .weights = planes.get()});
  Volume result(signal.extent());
  convolver.download(voxels.get(), {}, {}, result);
  return result;
}

}  // namespace limpid::test
