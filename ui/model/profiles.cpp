#include "ui/model/profiles.h"

#include <cmath>

#include "core/base/mapped.h"
#include "ui/model/scene.h"

namespace limpid::ui {
namespace {

std::pair<QString, const char*> namesOfResult(const Session& session) {
  const Shown& shown = session.shown();
  if (shown.outOfDate) {
    return {QObject::tr("Out of date"), "out_of_date"};
  }
  return shown.kind == Shown::Kind::Final ? std::pair(QObject::tr("Result"), "result")
         : shown.kind == Shown::Kind::Rough
             ? std::pair(QObject::tr("Rough preview"), "rough_preview")
             : std::pair(QObject::tr("Preview"), "preview");
}

}  // namespace

Profiles profilesOf(const Session& session) {
  using Kind = Profiles::Entry::Kind;
  const ProfileLine line = session.position.profileLine();
  const VoxelSize size = trustedVoxelSize(session);
  Profiles profiles{.inMicrometres = isCalibratedAlong(line, size)};
  const SlicedPictures pictures = slicedPictures(session);
  // A result's padding is zero, and only the raw data know where it lies.
  const auto isMeasured = [&](Index3 at) {
    return std::isfinite(shownValueAt(session, pictures.raw, line.normal, at).value_or(0));
  };
  const auto add = [&](Kind kind, const QString& title, const char* name, const Picture& picture) {
    Profile profile = sampleProfile(
        line, drawnVoxelSize(profiles.inMicrometres ? size : VoxelSize()), [&](Index3 at) {
          return isMeasured(at) ? shownValueAt(session, picture, line.normal, at) : std::nullopt;
        });
    profile.name = name + std::string(session.comparison.projects() ? "_projection" : "") +
                   suffixForFrame(session.shownStack(), session.position.frame());
    profiles.length = profile.step * (std::ssize(profile.values) - 1);
    if (const std::optional<double> share = session.position.profileCursor()) {
      profiles.cursor = std::round(*share * profiles.length / profile.step) * profile.step;
    }
    if (profiles.length > 0 &&
        std::ranges::any_of(profile.values, &std::optional<double>::has_value)) {
      profiles.entries.push_back({kind, title, std::move(profile)});
    }
  };
  add(Kind::Raw, session.lacksRaw() ? QObject::tr("Result") : QObject::tr("Raw"),
      session.lacksRaw() ? "result" : "raw", pictures.raw);
  if (const auto pinned = session.comparison.reference()) {
    add(Kind::Pin, session.comparison.candidates()[*pinned].name, "pin", pictures.pin);
  }
  if (!session.lacksRaw()) {
    const auto [title, name] = namesOfResult(session);
    add(Kind::Result, title, name, pictures.result);
  }
  const auto peaks =
      halfMaximaOf(mapped(profiles.entries, &Profiles::Entry::profile), profiles.cursor);
  for (std::size_t index = 0; index < peaks.size(); ++index) {
    profiles.entries[index].peak = peaks[index];
  }
  return profiles;
}

std::string toCsv(const Profiles& profiles) {
  return profilesToCsv(mapped(profiles.entries, &Profiles::Entry::profile),
                       profiles.inMicrometres ? "um" : "px");
}

}  // namespace limpid::ui
