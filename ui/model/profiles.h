#pragma once

#include "core/picture/profile.h"
#include "ui/model/session.h"

namespace limpid::ui {

/// The line profiles of what the panes show, in the chosen channel.
struct Profiles {
  struct Entry {
    enum class Kind { Raw, Pin, Result };
    Kind kind = Kind::Raw;
    QString title;
    Profile profile;
    std::optional<HalfMaximum> peak;  ///< At the cursor, or else the highest.
  };

  std::vector<Entry> entries;  ///< Without those that have no value on the line.
  bool inMicrometres = false;
  double length = 0;
  std::optional<double> cursor;
};

Profiles profilesOf(const Session& session);

std::string toCsv(const Profiles& profiles);

}  // namespace limpid::ui
