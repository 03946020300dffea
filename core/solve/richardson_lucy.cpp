#include "core/solve/richardson_lucy.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/psf/radial.h"
#include "core/solve/sensitivity_table.h"

namespace limpid {
namespace {

using Input = Pass::Input;

constexpr float kLeastStart = 1e-3F;  // A voxel that starts at zero stays there.

Rows rowsOf(Index3 extent) {
  return {static_cast<int>(extent.y), static_cast<int>(extent.z)};
}

/// A PSF larger than a periodic stack wraps around it, and onto itself.
Volume foldedTo(Index3 extent, const Volume& psf) {
  Volume folded(extent);
  std::ranges::fill(folded.voxels(), 0.0F);
  const std::int64_t width = psf.extent().x;
  forEachIndex({1, psf.extent().y, psf.extent().z}, [&](Index3 row) {
    const auto from = psf.voxels().subspan(linearIndex(row, psf.extent()), width);
    float* to = &folded[{0, row.y % extent.y, row.z % extent.z}];
    for (std::int64_t x = 0; x < width; x += extent.x) {
      addScaled({to, to + std::min(extent.x, width - x)}, 1, from.subspan(x));
    }
  });
  return folded;
}

/// Calls `use(kernels, centre)` with kernels that fit the grid.
auto withKernelsOnGrid(const Plan& plan, std::span<const Volume> kernels, const auto& use) {
  const Index3 grid = plan.transform.grid;
  Index3 extent;
  Index3 centre;
  for (const int axis : kAxes) {
    extent[axis] = std::min(plan.psf[axis], grid[axis]);
    centre[axis] = (plan.psf[axis] / 2 + plan.estimateOrigin()[axis]) % grid[axis];
  }
  if (extent == plan.psf) {
    return use(kernels, centre);
  }
  return use(mapped(kernels, [&](const Volume& psf) { return foldedTo(extent, psf); }), centre);
}

/// The momentum with which iteration `k` leaves x. It needs no sum over the volume, so a region
/// follows the same path as the whole.
float momentumAt(int k) {
  return static_cast<float>(std::max(k - 1, 0)) / static_cast<float>(k + 2);
}

}  // namespace

RichardsonLucy::RichardsonLucy(const Backend& backend, const Plan& plan,
                               std::span<const Volume> kernels)
    : plan_(plan),
      kernels_(mapped(kernels, toFloat)),
      convolver_(withKernelsOnGrid(plan, kernels_,
                                   [&](std::span<const Volume> laid, Index3 centre) {
                                     return backend.makeConvolver(plan.transform, laid, centre);
                                   })),
      estimate_(allocateGrid()),
      previous_(allocateGrid()),
      misfit_(convolver_->allocate(sizeof(Fraction<double>))),
      agreement_(convolver_->allocate(sizeof(Fraction<double>))) {}

bool RichardsonLucy::hasMomentum() const {
  return settings_.acceleration == Acceleration::Momentum ||
         settings_.acceleration == Acceleration::Preconditioned;
}

void RichardsonLucy::run(Pass pass) {
  pass.weights = weightsOnDevice_.get();
  convolver_->run(pass);
}

Buffer RichardsonLucy::allocateGrid() {
  return convolver_->allocate(voxelCount(plan_.transform.grid) * 4);
}

void RichardsonLucy::keepIf(bool needed, Buffer& buffer) {
  if (needed != static_cast<bool>(buffer)) {
    buffer = needed ? allocateGrid() : Buffer();
  }
}

void RichardsonLucy::setKernels(std::span<const Volume> kernels) {
  kernels_ = mapped(kernels, toFloat);
  withKernelsOnGrid(plan_, kernels_, [&](std::span<const Volume> laid, Index3 centre) {
    convolver_->setKernels(laid, centre);
  });
  dropTable();
}

// With a mask, every start computes the sensitivity again.
void RichardsonLucy::dropTable() {
  if (!sensitivityIsMasked_) {
    sensitivityValues_ = {};
  }
}

void RichardsonLucy::setBackProjector(const Volume& kernel) {
  withKernelsOnGrid(plan_, {&kernel, 1}, [&](std::span<const Volume> laid, Index3 centre) {
    convolver_->setBackProjector(laid.front(), centre);
  });
  Volume one({1, 1, 1});
  one[{}] = 1;
  unitSensitivity_ = convolver_->upload(one, 1);
}

void RichardsonLucy::setWeights(const std::function<float(std::size_t, std::int64_t)>& weightOf) {
  Volume weights({plan_.transform.grid.z, plan_.kernels, 1});
  forEachIndex(weights.extent(),
               [&](Index3 at) { weights[at] = weightOf(at.y, at.x - plan_.estimateOrigin().z); });
  if (!std::ranges::equal(weights.bytes(), weights_.bytes())) {
    weights_ = std::move(weights);
    weightsOnDevice_ = convolver_->upload(weights_, weights_.extent().x);
    dropTable();
  }
}

void RichardsonLucy::dropData() {
  samples_ = {};
  if (sensitivityIsMasked_) {
    sensitivityValues_ = {};
  }
}

void RichardsonLucy::setData(const Volume& data) {
  const bool isUInt16 = data.type() == SampleType::UInt16;
  const Index3 padded = plan_.paddedData();
  dropData();
  samples_ = isUInt16 || data.type() == SampleType::Float32
                 ? convolver_->upload(data, padded.x)
                 : convolver_->upload(toFloat(data), padded.x);
  data_ = {.samples = samples_.get<void>(),
           .isUInt16 = isUInt16,
           .padded = toInt3(padded),
           .width = static_cast<int>(plan_.data.x)};
}

void RichardsonLucy::prepareSensitivity(bool masked) {
  if (masked != sensitivityIsMasked_) {
    sensitivityValues_ = {};
    sensitivityIsMasked_ = masked;
  }
  if (masked) {
    keepIf(true, sensitivityValues_);
    sensitivity_ = {.table = sensitivityValues_.get(), .extent = grid()};
    run({.step = formulas::Mask{data_}, .rows = rowsOf(plan_.data)});
    run({.input = Input::BackProjected,
         .step = formulas::Store{grid(), sensitivityValues_.get()},
         .rows = rowsOf(plan_.transform.grid),
         .feedsNextPass = false});
  } else if (!sensitivityValues_) {
    sensitivity_ = sensitivityLayout(plan_);
    sensitivityValues_ =
        convolver_->upload(sensitivityTable(plan_, kernels_, weights_), sensitivity_.extent.x);
    sensitivity_.table = sensitivityValues_.get();
  }
}

void RichardsonLucy::restart(const SolverSettings& settings, const Levels& levels,
                             const VoxelSize& voxelSize, double lightShare,
                             const Conventions& conventions) {
  settings_ = settings;
  conventions_ = conventions;
  if (!matched() && !unitSensitivity_) {
    throw std::logic_error("The solver was not given its back projector.");
  }
  settings_.acceleration = accelerationOf(settings);
  levels_ = levels;
  iteration_ = 0;
  penalty_ = makePenalty(settings.regularisers, voxelSize, plan_);
  lightShare_ = lightShare;
  constexpr float kSaturatedWeight = 0.02F;
  data_.zero = static_cast<float>(levels.background - levels.noiseFloor);
  data_.ceiling = static_cast<float>(levels.ceiling.value_or(marks::kSaturated));
  data_.saturatedWeight = levels.ceiling ? kSaturatedWeight : 0;
  data_.isComplete = !levels.masked && !levels.ceiling;

  keepIf(settings_.acceleration == Acceleration::Biggs, lastChange_);
  const bool preconditioned = settings_.acceleration == Acceleration::Preconditioned;
  if (const std::int64_t floats = scratchFloats(plan_, settings_); floats != scratchFloats_) {
    scratch_ = {};
    scratchFloats_ = 0;
    scratch_ = floats > 0 ? convolver_->allocate(4 * floats) : Buffer();
    scratchFloats_ = floats;
  }
  if (preconditioned != localRatio_.has_value()) {
    localRatio_ =
        preconditioned ? std::optional(LocalRatio(*convolver_, plan_.data)) : std::nullopt;
  }
  prepareSensitivity(levels.masked);
  start(usualStart());
}

void RichardsonLucy::continueFrom(const Volume& estimate) {
  constexpr int kWellUnderWay = 20;  // Building momentum up again would take as long.
  const Index3 padded = plan_.paddedData();
  const Buffer samples = convolver_->upload(estimate, padded.x);
  formulas::Start step = usualStart();
  step.data = {.samples = samples.get<void>(),
               .padded = toInt3(padded),
               .width = data_.width,
               .ceiling = marks::kSaturated};
  step.inverseScale *= static_cast<float>(lightShare_);
  step.noiseFloor = 0;
  step.least = kLeastStart / 10;
  start(step);
  iteration_ = hasMomentum() ? kWellUnderWay : 0;
}

formulas::Start RichardsonLucy::usualStart() const {
  formulas::Start step{
      .grid = grid(),
      .sensitivity = sensitivity_,
      .estimate = estimate_.get(),
      .previous = previous_.get(),
      .level = static_cast<float>(conventions_.startLevel.value_or(levels_.scale) / levels_.scale),
      .dataOrigin = toInt3(plan_.estimateOrigin()),
      .inverseScale = static_cast<float>(1 / levels_.scale),
      .noiseFloor = static_cast<float>(levels_.noiseFloor / levels_.scale),
      .least = matched() ? 0 : kLeastStart};
  if (conventions_.startFromData || !matched()) {
    step.data = data_;
  }
  return step;
}

void RichardsonLucy::start(const formulas::Start& step) {
  // Later passes do not reach all the voxels that need their unseen marks.
  run({.step = step, .rows = rowsOf(plan_.transform.grid)});
  lead_ = {};
  lightIsAstray_ = false;
}

void RichardsonLucy::takeRatio(Input forUpdate, double noiseFloor) {
  auto* misfit = misfit_.get<Fraction<double>>();
  // A sum of singular vectors is slightly negative in places, which no light can be.
  const float leastModel =
      std::max(formulas::kLeastModel,
               plan_.kernels > 1 ? static_cast<float>(noiseFloor / levels_.scale) : 0);
  formulas::Ratio ratio{
      .data = data_,
      .inverseScale = static_cast<float>(1 / levels_.scale),
      .noiseFloor = static_cast<float>(noiseFloor / levels_.scale),
      .leastModel = conventions_.ratioLimit ? -FLT_MAX : leastModel,
      .limit = static_cast<float>(conventions_.ratioLimit.value_or(FLT_MAX)),
      .shift = forUpdate == Input::Sharpened ? 1.0F : 0.0F,
      .lowering = static_cast<float>((levels_.noiseFloor - noiseFloor) / levels_.scale)};
  const Rows rows = rowsOf(plan_.data);
  const auto gain = static_cast<float>(gains().ofDetail(iteration_));
  if (gain > 1) {
    run({.input = Input::Blurred,
         .step = formulas::Store{data_.padded, scratch_.get()},
         .rows = rows,
         .feedsNextPass = false});
    ratio.stored = scratch_.get();
    ratio.gain = gain;
    ratio.localMean = localRatio_->meanOf(ratio);
  }
  run({.input = gain > 1 ? Input::None : Input::Blurred,
       .step = ratio,
       .rows = rows,
       .sums = misfit});
}

void RichardsonLucy::iterate() {
  const Input backwards = matched() ? Input::BackProjected : Input::Sharpened;
  takeRatio(backwards, levels_.noiseFloor);
  const auto lift = static_cast<float>(matched() ? settings_.lift.value_or(0) : 0);
  formulas::Lead lead{hasMomentum() ? momentumAt(iteration_ + 1) : 0, lift};
  if (lastChange_) {
    lead.momentum = updateWithBiggsAndrews();
  } else {
    update(backwards, lead);
  }
  std::swap(estimate_, previous_);
  lead_ = lead;
  if (lastChange_) {
    loadProbe();
  }
  ++iteration_;
  lightIsAstray_ = !matched();
  if (!std::isfinite(convolver_->download(misfit_.get<Fraction<double>>()).numerator)) {
    throw Error("The voxels and the background span too wide a range for 32-bit arithmetic.");
  }
}

void RichardsonLucy::update(Input input, std::optional<formulas::Lead> nextLead) {
  const Rows rows = rowsOf(plan_.estimateExtent());
  float* const gradient = penalty_.termCount > 0 ? scratch_.get() : nullptr;
  float* const curvature =
      gradient != nullptr ? gradient + voxelCount(plan_.transform.grid) : nullptr;
  if (gradient != nullptr) {
    const Penalty penalty = penalty_.times(static_cast<float>(gains().ofPenalty(iteration_)));
    convolver_->find({grid(), rows, probe(), penalty, gradient, curvature});
  }
  // Another back projector's sensitivity changes sign around the faces, so it cannot be divided by.
  // What was not measured is instead taken to agree with the model, with a ratio of 1.
  const Sensitivity unit{.table = unitSensitivity_.get(), .extent = {1, 1, 1}};
  const formulas::Update step{.grid = grid(),
                              .sensitivity = input == Input::Sharpened ? unit : sensitivity_,
                              .probe = probe(),
                              .next = previous_.get(),
                              .nextLead = nextLead.value_or(formulas::Lead()),
                              .shift = input == Input::Sharpened ? 1.0F : 0.0F,
                              .mostFactor = static_cast<float>(gains().mostFactor(iteration_)),
                              .gradient = gradient,
                              .curvature = curvature,
                              .change = lastChange_.get(),
                              .hasLastChange = iteration_ > 0};
  run({.input = input,
       .step = step,
       .rows = rows,
       .feedsNextPass = nextLead.has_value(),
       .sums = lastChange_ ? agreement_.get<Fraction<double>>() : nullptr});
}

float RichardsonLucy::updateWithBiggsAndrews() {
  update(Input::BackProjected, std::nullopt);
  const Fraction<double> agreement = convolver_->download(agreement_.get<Fraction<double>>());
  return static_cast<float>(agreement.denominator > 0
                                ? std::clamp(agreement.numerator / agreement.denominator, 0.0, 1.0)
                                : 0);
}

// Sharpening rings and amplifies noise, and positivity turns both into light. One update with the
// adjoint takes it away again; but only without the noise floor, which holds dim voxels back. It
// changes what is shown, and not the estimate that iterations go on from. They have no momentum,
// and so no use for the previous one.
const float* RichardsonLucy::shownEstimate() {
  if (std::exchange(lightIsAstray_, false)) {
    takeRatio(Input::BackProjected, levels_.noiseFloor / 200);
    update(Input::BackProjected, std::nullopt);
    loadProbe();
  }
  return matched() ? estimate_.get() : previous_.get();
}

void RichardsonLucy::loadProbe() {
  run({.step = formulas::Load{grid(), probe()}, .rows = rowsOf(plan_.estimateExtent())});
}

// With nothing above the background the answer is zero, which regularised iterations would only
// creep towards.
float RichardsonLucy::countsPerUnit() const {
  return levels_.hasSignal ? static_cast<float>(levels_.scale) : 0;
}

void RichardsonLucy::estimate(Index3 origin, Volume& part) {
  convolver_->download(shownEstimate(), plan_.estimateOrigin() + origin,
                       {static_cast<float>(countsPerUnit() / lightShare_), 0}, part);
}

void RichardsonLucy::blurredEstimate(Index3 origin, Volume& part) {
  const formulas::Load load{grid(), formulas::Probe::at(shownEstimate())};
  const Buffer blurred = allocateGrid();
  run({.step = load, .rows = rowsOf(plan_.estimateExtent())});
  run({.input = Input::Blurred,
       .step = formulas::Store{grid(), blurred.get()},
       .rows = rowsOf(plan_.data),
       .feedsNextPass = false});
  // The next iteration expects to find the probe in the convolver.
  loadProbe();
  convolver_->download(blurred.get(), origin, {countsPerUnit()}, part);
}

}  // namespace limpid
