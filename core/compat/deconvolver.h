#pragma once

#include "core/compat/settings.h"
#include "core/job/region_solver.h"

namespace limpid::compat {

/// The solve that `settings` ask for, of a stack whose background is gone. `flatStart` is the
/// level of a constant first estimate.
Recipe recipeFor(const Settings& settings, std::optional<double> flatStart);

/// Richardson-Lucy or the Wiener filter, with one OTF file. What depends only on the size of a
/// stack stays on the device for the next.
class Deconvolver {
 public:
  /// Throws Error unless the settings' OTF file holds an OTF.
  Deconvolver(const Settings& settings, std::shared_ptr<const Backend> backend,
              const Observer& observer);

  Volume operator()(Volume stack, std::optional<double> flatStart, const Observer& observer);

 private:
  Vector3 relativeVoxelSize() const;
  Volume iterate(Volume stack, const Recipe& recipe, const Observer& observer);
  Volume filter(const Volume& stack) const;

  const Settings& settings_;
  Volume otfFile_;
  std::shared_ptr<const PreparedPsf> psf_;
  RegionSolver solver_;
};

}  // namespace limpid::compat
