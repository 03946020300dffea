#pragma once

// What is known of a stack and its microscope, in words.

#include <string>

#include "core/io/contents.h"

namespace limpid {

/// "DAPI, confocal, excitation 405 nm, emission 461 nm". Empty if nothing is known.
std::string describeChannel(const ChannelInfo& channel, const Objective& objective);

/// The same without its name, and with the pinhole only in the most useful unit that is known.
std::string describeChannelBriefly(ChannelInfo channel, const Objective& objective);

/// At the channel's emission.
std::optional<double> pinholeInAiryUnits(const ChannelInfo& channel, const Objective& objective);

/// "63x, NA 1.4, oil". Empty if nothing is known.
std::string describeObjective(const Objective& objective);

std::string_view modalityName(Modality modality);

/// Headings and values, for all that is known but the notes and the provenance.
std::vector<std::pair<std::string, std::string>> describeStack(const StackInfo& info,
                                                               const Contents& contents);

}  // namespace limpid
