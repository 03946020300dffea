#pragma once

#include <tuple>

#include "core/steps/kinds/align_channels.h"
#include "core/steps/kinds/average.h"
#include "core/steps/kinds/bleaching.h"
#include "core/steps/kinds/chromatic.h"
#include "core/steps/kinds/convolve.h"
#include "core/steps/kinds/crop.h"
#include "core/steps/kinds/deskew.h"
#include "core/steps/kinds/drift.h"
#include "core/steps/kinds/gaussian.h"
#include "core/steps/kinds/hot_pixels.h"
#include "core/steps/kinds/project.h"
#include "core/steps/kinds/register.h"
#include "core/steps/kinds/residual_charge.h"
#include "core/steps/kinds/shading.h"

namespace limpid::step {

/// Being listed here gives a step its recipe entry, flags and controls. They usually run in this
/// order.
using All =
    std::tuple<ResidualCharge, Shading, HotPixels, Crop, Bleaching, Deskew, Chromatic, Transform,
               Register, Drift, AlignChannels, Average, Gaussian, Convolve, Project>;

}  // namespace limpid::step
