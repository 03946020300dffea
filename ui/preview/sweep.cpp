#include "ui/preview/sweep.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <numeric>

#include "core/recipe/options/parameters.h"
#include "core/recipe/options/psf_parameters.h"
#include "core/recipe/psf/cache.h"
#include "core/recipe/resolve.h"

namespace limpid::ui {
namespace {

std::vector<double> multiples(double value, std::vector<double> factors,
                              const parameters::Number& range) {
  for (double& factor : factors) {
    factor = std::clamp(value * factor, range.least, range.most);
  }
  return factors;
}

}  // namespace

QString SweepAxis::name() const {
  if (kind == Kind::Iterations) {
    return QObject::tr("Iterations");
  }
  if (kind == Kind::Step) {
    return QObject::tr("Step");
  }
  if (isOfPsf()) {
    return kind == Kind::Depth ? QObject::tr("Depth") : QObject::tr("Sample index");
  }
  const QString name = kind == Kind::Exponent ? toQt(shape) : QObject::tr("Weight");
  return term == 0 ? name : QObject::tr("%1 of term %2").arg(name).arg(term + 1);
}

void SweepAxis::apply(double value, Recipe& recipe) const {
  if (kind == Kind::Iterations) {
    recipe.iterations = static_cast<int>(value);
    return;
  }
  if (kind == Kind::Step) {
    recipe.denoiseStep = value;
    return;
  }
  if (isOfPsf()) {
    (kind == Kind::Depth ? recipe.psfModel.depth : recipe.psfModel.sampleIndex) = {value};
    return;
  }
  std::vector<Regulariser>& terms = recipe.solver.regularisers;
  terms.resize(std::max(terms.size(), term + 1), kFirstRegulariser);
  (kind == Kind::Exponent ? terms[term].p : terms[term].weight) = value;
}

std::vector<SweepAxis> sweepAxes(const Recipe& recipe) {
  const std::vector<Regulariser>& terms = recipe.solver.regularisers;
  const bool denoising = recipe.method == MethodKind::Denoise;
  std::vector<SweepAxis> axes;
  if (denoising) {
    axes.push_back({SweepAxis::Kind::Step, 0,
                    multiples(recipe.denoiseStep, {0.25, 0.5, 1, 2, 4}, parameters::kDenoiseStep)});
  }
  for (std::size_t index = 0; index < std::max<std::size_t>(terms.size(), 1); ++index) {
    const Regulariser& term = index < terms.size() ? terms[index] : kFirstRegulariser;
    // The denoiser's steps have a set length, so only the ratios of weights matter to it.
    if (!denoising || terms.size() > 1) {
      const double weight = term.weight > 0 ? term.weight : kFirstRegulariser.weight;
      axes.push_back({SweepAxis::Kind::Weight, index,
                      multiples(weight, {0.1, 0.3, 1, 3, 10}, parameters::kWeight)});
    }
    if (const auto& shape = regulariserKind(term.kind).shape; !shape.name.empty()) {
      // Below 1, a p-norm with the weights that suit the other rows breaks the image up.
      const bool isConvex = term.kind == Regulariser().kind && term.p >= 1;
      const double first = isConvex ? shape.most / 2 : shape.most / 4;
      axes.push_back({SweepAxis::Kind::Exponent,
                      index,
                      {first, first + shape.most / 4, first + shape.most / 2},
                      shape.name});
    }
  }
  const int quarter = std::max(iterationsOf(recipe) / 4, 1);
  axes.push_back(
      {SweepAxis::Kind::Iterations, 0, multiples(quarter, {1, 2, 4, 8}, parameters::kIterations)});
  return axes;
}

std::vector<SweepAxis> sweepAxesOfPsf(const Optics& optics) {
  constexpr double kLeastDepth = 4;
  const double depth = std::max(std::round(optics.depth), kLeastDepth);
  return {{SweepAxis::Kind::SampleIndex, 0, {1.33, 1.38, 1.42, 1.47, 1.52}},
          {SweepAxis::Kind::Depth, 0, multiples(depth, {0.5, 1, 1.5, 2.5}, parameters::kDepth)}};
}

Sweep::Sweep() {
  connect(&worker_, &Worker::finished, this, &Model::changed);
  connect(&worker_, &Worker::failed, this, [this](const QString& why) { assign(problem_, why); });
}

void Sweep::start(const std::vector<PreviewJob>& jobs, const Vary& vary, Index3 crosshair,
                  const SweepAxis& across, const SweepAxis& down,
                  const std::shared_future<void>& deviceFree) {
  cells_.clear();
  problem_.clear();
  for (const double row : down.values) {
    for (const double column : across.values) {
      const auto apply = [&](Recipe& recipe, bool ofPsf) {
        for (const auto& [axis, value] : {std::pair(&down, row), {&across, column}}) {
          if (axis->isOfPsf() == ofPsf) {
            axis->apply(value, recipe);
          }
        }
      };
      // The sample is the same for all channels, linked or not.
      cells_.push_back({vary([&](Recipe& recipe) { apply(recipe, false); })});
      apply(cells_.back().recipe, true);
    }
  }
  // Cells that differ only in their iterations follow each other, and so share one run.
  std::vector<std::size_t> order(cells_.size());
  std::iota(order.begin(), order.end(), 0);
  if (down.kind == SweepAxis::Kind::Iterations) {
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return i % across.values.size(); });
  }
  worker_.start([this, jobs, crosshair, order, deviceFree, cells = cells_,
                 variesPsf = across.isOfPsf() || down.isOfPsf()](const Worker::Task& task) {
    deviceFree.wait();
    std::deque<PreviewSolver> solvers(jobs.size());
    PsfCache psfs;
    for (const std::size_t index : order) {
      Picture slices;
      for (std::size_t i = 0; i < jobs.size(); ++i) {
        PreviewJob job = jobs[i];
        ChannelSettings& settings = job.problem.settings;
        settings = resolve(cells[index].recipe, job.region.pipeline->solverInfo(),
                           job.region.frame.channel);
        if (variesPsf && settings.deconvolves()) {
          job.problem.blur =
              psfs.psfsFor(cells[index].recipe, job.region.pipeline->fileInfo(), task.stop())
                  .at(job.region.frame.channel);
        }
        solvers[i].advance(job, settings.isLeftAlone() ? 1 : settings.iterations, task.stop());
        std::ranges::copy(solvers[i].slices(crosshair).estimate, std::back_inserter(slices));
      }
      task.send([this, index, slices] { assign(cells_[index].slices, slices); });
    }
  });
  emit changed();
}

void Sweep::stop() {
  worker_.abandon();
  cells_.clear();
  emit changed();
}

}  // namespace limpid::ui
