#pragma once

#include <mutex>

#include "core/quality/held_out/held_out.h"
#include "core/quality/study.h"

namespace limpid {

/// The region of one channel of one stack on which PSFs are tried.
struct FitSample {
  Study study;
  std::int64_t channel = 0;
  Excerpt excerpt;
};

struct PsfGuess {
  FittedPsf psf;
  double smoothing = 0;  ///< The regulariser has 10 to this power times its likely weight.
  bool isPreconditioned = false;
};

/// Scores PSFs by how well a short solve with each predicts held-out pixels. Misfit to the pixels
/// that were solved for would favour the narrowest.
class PsfTrials {
 public:
  PsfTrials(std::vector<FitSample> samples, Observer observer);

  const std::vector<FitSample>& samples() const { return samples_; }
  int count() const { return count_; }

  /// The error of predicting the mean for every held-out voxel.
  double errorOfFlatGuess() const;

  /// Side by side. A score is empty if there can be no such PSF.
  std::vector<std::optional<HeldOutScore>> score(const std::vector<PsfGuess>& guesses);

 private:
  std::optional<HeldOutScore> scoreOn(std::size_t sample, const std::shared_ptr<const Blur>& blur,
                                      const PsfGuess& guess);
  std::unique_ptr<HeldOut> borrowSolver(std::size_t sample);

  std::vector<FitSample> samples_;
  Observer observer_;
  int count_ = 0;
  std::mutex mutex_;
  std::vector<std::vector<std::unique_ptr<HeldOut>>> idle_;  ///< For each sample.
};

}  // namespace limpid
