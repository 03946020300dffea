#include <QPushButton>

#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/histogram_view.h"

namespace limpid::ui {
namespace {

constexpr parameters::Number kDarkest{{"darkest", "The value shown as darkest."}, -1e38, 1e38};
constexpr parameters::Number kBrightest{
    {"brightest", "The value shown as brightest."}, -1e38, 1e38};
constexpr parameters::Number kGamma{
    {"gamma", "Below 1 brings out faint detail; it changes the display only."}, 0.05, 5};

class ContrastPanel : public Section {
 public:
  ContrastPanel(Session& session, const Actions& actions)
      : Section(tr("Contrast")), session_(session), contrast_(session.contrast) {
    addToHeading(actions.button("auto-contrast"));
    addToHeading(actions.button("reset-contrast"));
    add(histogram_);
    add(row({low_, sideBox(), high_}));
    add(labelledRow(tr("Gamma"), {gamma_}));
    add(labelledRow(tr("Colours"), {mapBox()}));
    add(checkBox(
        session, tr("Same scale for raw and result"),
        {"same-scale", "Equal signal above the background then looks equally bright in both."},
        [this] { return contrast_.sameScale(); }, [this](bool on) { contrast_.setSameScale(on); }));
    connect(histogram_, &HistogramView::limitsDragged, this, &ContrastPanel::setLimits);
    connect(low_, &NumberField::entered, this,
            [this](double low) { setLimits({low, tone().limits.high}); });
    connect(high_, &NumberField::entered, this,
            [this](double high) { setLimits({tone().limits.low, high}); });
    connect(gamma_, &NumberSlider::edited, this,
            [this](double gamma) { contrast_.setGamma(channel(), gamma); });
    observe(session, this, [this] { refresh(); });
  }

 private:
  std::int64_t channel() const { return session_.position.frame().channel; }
  Tone tone() const { return contrast_.tone(side(), channel()); }
  void setLimits(Limits limits) { contrast_.setLimits(side(), channel(), limits); }

  /// The picture in front, unless the user has picked the other since that last changed.
  Side side() const { return picked_ && picked_->first == front() ? picked_->second : front(); }
  Side front() const {
    const bool raw = session_.comparison.mode() == ViewMode::Raw ||
                     session_.shown().kind == Shown::Kind::Nothing;
    return raw ? Side::Raw : Side::Result;
  }

  QComboBox* sideBox() {
    return comboBox(
        session_, {tr("Raw"), tr("Result")}, {"contrast-side", "Whose limits these are."},
        [this] { return static_cast<int>(side()); },
        [this](int index) {
          picked_ = {front(), static_cast<Side>(index)};
          refresh();
        });
  }

  QComboBox* mapBox() {
    return comboBox(
        session_, {kColourMapNames.begin(), kColourMapNames.end()},
        {"colours", "The colours of the present channel."},
        [this] { return static_cast<int>(tone().map); },
        [this](int index) { contrast_.setMap(channel(), static_cast<ColourMap>(index)); });
  }

  void refresh() {
    histogram_->display(contrast_.histogram(side(), channel()), tone());
    low_->showValue(tone().limits.low);
    high_->showValue(tone().limits.high);
    gamma_->showValue(tone().gamma);
  }

  Session& session_;
  Contrast& contrast_;
  std::optional<std::pair<Side, Side>> picked_;
  HistogramView* histogram_ = new HistogramView;
  NumberField* low_ = new NumberField(kDarkest);
  NumberField* high_ = new NumberField(kBrightest);
  NumberSlider* gamma_ = new NumberSlider(kGamma, {0.2, 2, 0.05});
};

}  // namespace

QWidget* contrastPanel(Session& session, const Actions& actions) {
  return new ContrastPanel(session, actions);
}

}  // namespace limpid::ui
