#pragma once

// What steps make of a stack's size and calibration. Nothing here reads voxels, and each function
// throws UsageError if its step does not suit the stack.

#include "core/filter/separable.h"
#include "core/geometry/resampling.h"
#include "core/image/stack.h"
#include "core/job/operation.h"

namespace limpid {

StackInfo infoAfter(const Step& step, StackInfo stack);
StackInfo infoAfter(const Steps& steps, StackInfo stack);

/// Only `box` of the stack, which keeps its place.
StackInfo windowOf(StackInfo stack, const Box& box);

std::int64_t lengthOf(step::Series series, const StackInfo& stack);

/// "Time point", "Plane" or "Channel".
std::string_view memberName(step::Series series);

Resampling planOf(const step::Deskew& deskew, const StackInfo& stack);

/// One for each matrix, all onto the same grid. Those for planes are one voxel deep.
std::vector<Resampling> planOf(const step::Transform& transform, const StackInfo& stack);
bool goesByPlane(const step::Transform& transform);

SeparableFilter planOf(const step::Gaussian& gaussian, const StackInfo& stack);
SeparableFilter planOf(const step::Convolve& convolve, const StackInfo& stack);

/// For each axis of a projection along `axis`, which is laid flat, the input's axis.
Triple<int> projectedAxes(int axis);

}  // namespace limpid
