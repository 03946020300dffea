#pragma once

#include <array>
#include <functional>

#include "core/recipe/psf/optics.h"

namespace limpid {

/// A wider PSF needs less smoothing, and would otherwise win or lose by that alone.
struct Guess : Optics {
  double smoothing = 0;  ///< As in PsfGuess, like the next.
  bool isPreconditioned = false;

  bool operator==(const Guess&) const = default;
};

/// One direction in which the optics can be changed.
struct FitAxis {
  std::function<double(const Guess&)> get;
  std::function<void(Guess&, double)> set;
  double least = 0;
  double most = 0;
  double step = 0;
};

using FitAxes = std::vector<FitAxis>;

/// Each puts one finding back as it was stated.
using Retractions = std::array<std::function<void(Guess&)>, 2>;

/// Such an aberration changes a result too little to be taken on slight evidence.
bool isSlightlyLopsided(const Optics& optics);

/// What a fit may change, within physical bounds. A guess is the optics of one leading channel, and
/// holds for the others where they share the cause.
class OpenOptics {
 public:
  OpenOptics(Recipe recipe, StackInfo solved, std::int64_t lead);

  /// Its effective NA is set.
  const Guess& stated() const { return stated_; }

  /// `guess` as each other kind of microscope that it may be.
  std::vector<Guess> otherKinds(const Guess& guess) const;
  /// `guess` with haze that ends at several distances, the shortest first.
  std::vector<Guess> otherHazes(const Guess& guess) const;
  /// `guess` in samples of several indices and depths. The first is a middling one.
  std::vector<Guess> otherSamples(const Guess& guess) const;
  std::vector<Guess> otherDirections(const Guess& guess) const;

  /// The index and the depth, if the indices differ.
  FitAxes sampleAxes(const Guess& guess) const;
  /// The pinhole, the effective NA and spherical aberration.
  FitAxes roundAxes(const Guess& guess) const;
  /// Astigmatism and coma.
  FitAxes unevenAxes() const;
  /// The Gaussian blur, unless it is given.
  FitAxes blurAxes() const;

  /// The effective NA and the pinhole. They only widen the PSF, which the sample can mimic.
  Retractions widthRetractions() const;
  /// The sample, and spherical aberration.
  Retractions lopsidedRetractions() const;
  /// Astigmatism, and coma.
  Retractions unevenRetractions() const;

  FittedPsf toFitted(const Guess& guess) const;

 private:
  struct Range {
    double least = 0;
    double most = 0;
  };

  FitAxis aberrationAxis(double place, Range indices) const;
  FoundOptics foundAs(Modality modality, std::int64_t channel) const;
  bool isOpen(const parameters::Quantity& quantity) const { return found_.isOpen(quantity); }
  double depthOfMiddle(const Guess& guess) const;
  FitAxes flawAxes(const std::vector<const parameters::Quantity*>& flaws) const;
  std::function<void(Guess&)> retractionOf(
      const std::vector<const parameters::Quantity*>& quantities) const;
  ChannelValues pinholes(const Guess& guess) const;

  Recipe recipe_;
  StackInfo solved_;
  std::int64_t lead_;
  FoundOptics found_;
  Guess stated_;
};

}  // namespace limpid
