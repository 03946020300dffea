#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>

#include "core/options/flag_value.h"
#include "core/options/parameter.h"

namespace limpid {

struct JsonField;

struct Flag {
  enum class Kind { Single, Repeatable, Switch };

  std::string name;
  std::string help;
  std::string form;  ///< For --help: "N", "X,Y,Z".
  Kind kind = Kind::Single;
};

/// Whether a default value is written too.
enum class Shown { IfChanged, InRecipes, Always };

/// What a control for a value must offer.
enum class Form { Text, Numbers, Switch, Choice, File, Rows, Box };

/// One key of a recipe or of a step, and the flags that set it. Recipe files, the command line,
/// --help and the window's step cards all come from these. What reads or checks throws UsageError.
template <class Target>
struct Option {
  std::string_view key;
  std::vector<Flag> flags;
  std::function<nlohmann::ordered_json(const Target&)> toJson;
  std::function<void(const JsonField&, Target&)> fromJson;
  std::function<GivenFlags(const Target&)> toFlags;
  /// Receives its own flags in the order typed, if there are any. They replace what was there.
  std::function<void(const GivenFlags&, Target&)> fromFlags;
  std::function<void(const Target&)> validate = [](const Target&) {};
  Shown shown = Shown::IfChanged;
};

}  // namespace limpid
