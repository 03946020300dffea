#pragma once

#include <optional>
#include <string>

#include "core/image/stack.h"
#include "core/io/writing.h"
#include "core/job/recipe.h"

namespace limpid {

/// Tells one job from another without reading much of its files. It does not depend on where the
/// files are, so a folder can be moved with its results.
struct Fingerprint {
  std::string recipe;
  std::string inputs;  ///< Of the names, sizes, times of change and some bytes of what is read.

  std::string toJson() const;
  bool operator==(const Fingerprint&) const = default;
};

Fingerprint fingerprintOf(const Source& source, const Recipe& recipe, Writing writing);

/// The key under which a result's record has it.
inline constexpr const char* kFingerprintKey = "fingerprint";

/// Empty if the provenance has none.
std::optional<Fingerprint> fingerprintIn(const std::string& provenance);

}  // namespace limpid
