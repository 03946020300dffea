#pragma once

#include <optional>
#include <vector>

#include "core/recipe/microscope/microscope.h"
#include "core/recipe/options/psf_parameters.h"

namespace limpid {

// What files say of their microscope, and which of a microscope's channels theirs are.

/// As a recipe's optics and voxel size, with a value for each channel. A placeholder is no size.
Recipe opticsStatedBy(const StackInfo& stack);

/// Within 1 %. An empty value agrees with none.
bool valuesAgree(std::optional<double> one, std::optional<double> other);

/// Of a microscope's list.
std::optional<double> valueAtPlace(const ChannelValues& values, std::size_t place);

/// The user's, or else that of its files.
std::optional<double> valueOfMicroscope(const Microscope& microscope,
                                        const parameters::Quantity& quantity, std::size_t place);

/// For each of the stack's channels, the microscope's that it is. Transmitted light is none.
std::vector<std::optional<std::size_t>> placesOfChannels(const Microscope& microscope,
                                                         const StackInfo& stack);

/// What the stack states that the microscope cannot have recorded, such as "NA 0.8". Empty if
/// nothing.
std::string contradictionOf(const Microscope& microscope, const StackInfo& stack);

}  // namespace limpid
