#pragma once

#include "core/picture/tone.h"
#include "ui/model/model.h"
#include "ui/picture/patch.h"

namespace limpid::ui {

enum class Side { Raw, Result };

/// Each channel's colours and limits. Limits are fitted to the first whole picture and then stay
/// put, so that brightness can be compared between slices, time points and settings.
class Contrast : public Model {
 public:
  void reset(const StackInfo& stack);

  /// Takes note of what is on show. Once `settled`, limits no longer follow it.
  void follow(Side side, const Patch& patch, bool settled);
  /// The result of a channel that `keepsScale` looks as its raw data do.
  void setBackground(std::int64_t channel, double background, bool keepsScale = false);

  /// Lets the result's limits be fitted once more, unless the user has set them.
  void expectNewResult();

  Tone tone(Side side, std::int64_t channel) const;

  /// Null until something has been shown.
  const std::shared_ptr<const Histogram>& histogram(Side side, std::int64_t channel) const;

  void setLimits(Side side, std::int64_t channel, Limits limits);
  void setGamma(std::int64_t channel, double gamma) { assign(channels_[channel].gamma, gamma); }
  void setMap(std::int64_t channel, ColourMap map) { assign(channels_[channel].map, map); }

  /// Fits all limits to what is on show, leaving out the few brightest and darkest voxels.
  void fit();

  /// Shows every value, without gamma.
  void showFullRange();

  /// Whether equal signal above the background looks equally bright in raw data and result.
  bool sameScale() const { return sameScale_; }
  void setSameScale(bool same) { assign(sameScale_, same); }

 private:
  enum class Hold { Following, Fitted, SetByUser };
  struct Range {
    Limits limits;
    Hold hold = Hold::Following;
    std::shared_ptr<const Histogram> histogram;
  };
  struct Channel {
    Range raw;
    Range result;
    double background = 0;
    bool keepsScale = false;
    double gamma = 1;
    ColourMap map = ColourMap::Grey;

    Range& operator[](Side side) { return side == Side::Raw ? raw : result; }
    const Range& operator[](Side side) const { return side == Side::Raw ? raw : result; }
    void fit(Side side);
  };

  std::vector<Channel> channels_{1};
  bool sameScale_ = false;
};

}  // namespace limpid::ui
