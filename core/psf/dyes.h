#pragma once

#include <algorithm>
#include <array>

#include "core/psf/optics.h"

namespace limpid {

struct Dye {
  std::string_view name;
  std::string_view title;
  double laser = 0;     ///< The line that it is usually excited with, in nanometres.
  double emission = 0;  ///< Its peak.
};

/// From blue to infrared.
inline constexpr std::array<Dye, 22> kDyes{{{"alexa-405", "Alexa 405", 405, 421},
                                            {"dapi", "DAPI", 405, 461},
                                            {"hoechst", "Hoechst 33342", 405, 461},
                                            {"cfp", "CFP, mTurquoise2", 445, 475},
                                            {"gfp", "GFP", 488, 507},
                                            {"mneongreen", "mNeonGreen", 488, 517},
                                            {"alexa-488", "Alexa 488", 488, 519},
                                            {"fitc", "FITC", 488, 519},
                                            {"yfp", "YFP, Venus", 514, 527},
                                            {"alexa-555", "Alexa 555", 561, 565},
                                            {"cy3", "Cy3", 561, 570},
                                            {"tritc", "TRITC", 561, 576},
                                            {"tdtomato", "tdTomato", 561, 581},
                                            {"mscarlet", "mScarlet", 561, 594},
                                            {"alexa-568", "Alexa 568", 561, 603},
                                            {"mcherry", "mCherry", 561, 610},
                                            {"texas-red", "Texas Red", 594, 615},
                                            {"alexa-594", "Alexa 594", 594, 617},
                                            {"alexa-647", "Alexa 647", 640, 665},
                                            {"cy5", "Cy5", 640, 670},
                                            {"sir", "SiR", 640, 674},
                                            {"alexa-750", "Alexa 750", 730, 775}}};

/// The names that may stand for an emission wavelength.
inline constexpr auto kDyeEmissions = [] {
  std::array<Medium, kDyes.size()> named;
  std::ranges::transform(kDyes, named.begin(),
                         [](const Dye& dye) { return Medium{dye.name, dye.emission}; });
  return named;
}();

}  // namespace limpid
