#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/engine/job.h"

namespace limpid {

// The way back from a result to the stack that it was made from. A result is published, so it holds
// neither that stack's name nor its place, but only a signature of its voxels.

/// The key under which a result's record has it.
inline constexpr const char* kRawKey = "raw";

/// Of its size and a sample of its voxels, whatever its name or format.
std::string rawSignature(const Source& raw);

/// Makes findRawStack() look in its folder.
void rememberRawStack(const std::filesystem::path& stack);

/// Whether Limpid has deconvolved or denoised it. What only steps have made is input for more.
bool isSolvedResult(const StackInfo& stack);

struct RawStack {
  std::filesystem::path path;
  std::shared_ptr<const Source> source;
  Recipe recipe;  ///< The result's, with its region as a last step.
};

/// Throws Error unless `result` was made from `stack`, as far as its record tells.
RawStack openRawStack(const std::filesystem::path& stack, const std::filesystem::path& result);

/// Looks in and beside the result's folder, and where this user's latest raw stacks were.
std::optional<RawStack> findRawStack(const std::filesystem::path& result,
                                     const std::stop_token& stop = {});

/// Its values, moved as the recipe's steps move them.
std::shared_ptr<const Source> inResultGeometry(const RawStack& raw, const Placement& placement,
                                               const Observer& observer = {});

}  // namespace limpid
