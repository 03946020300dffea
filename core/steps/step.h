#pragma once

#include <any>
#include <string_view>
#include <vector>

namespace limpid {

struct StepKind;

/// Something that a recipe does before or after the solve. It holds the settings of one of the
/// kinds in kinds/, which docs/reference/steps.md describes.
class Step {
 public:
  template <class Settings>
    requires requires { Settings::kName; }
  Step(Settings settings)
      : name_(Settings::kName),
        settings_(std::move(settings)),
        equal_(
            [](const Step& a, const Step& b) { return *a.as<Settings>() == *b.as<Settings>(); }) {}

  const StepKind& kind() const;

  /// Null if it is of another kind.
  template <class Settings>
  const Settings* as() const {
    return std::any_cast<Settings>(&settings_);
  }

  template <class Settings>
  Settings* as() {
    return std::any_cast<Settings>(&settings_);
  }

  bool operator==(const Step& other) const { return name_ == other.name_ && equal_(*this, other); }

 private:
  std::string_view name_;
  std::any settings_;
  bool (*equal_)(const Step&, const Step&);
};

using Steps = std::vector<Step>;

}  // namespace limpid
