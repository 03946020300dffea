#pragma once

#include <QTemporaryDir>
#include <functional>

#include "ui/model/session.h"

namespace limpid::test {

/// Runs the event loop until `done`, waking for each event. False if a generous time passes first.
[[nodiscard]] bool waitUntil(const std::function<bool()>& done);

/// A double cone: every plane holds the same light, as in a widefield microscope.
Volume widefieldPsf(Index3 extent);

Volume confocalPsf();

/// Seeded beads blurred by `psf`, with noise and an offset of 100.
Volume beads(Index3 extent, const Volume& psf, unsigned seed);

/// Sends settings and caches to a temporary folder, away from the user's own.
void isolateSettings();

/// Stacks in a temporary folder.
class Folder {
 public:
  std::filesystem::path operator/(const char* name) const;

  std::filesystem::path write(const char* name, Volume volume) const;
  std::filesystem::path write(const char* name, const StackInfo& info,
                              const std::function<Volume(Frame)>& frame) const;

 private:
  QTemporaryDir folder_;
};

Volume readFrame(const std::filesystem::path& file, Frame frame = {});

/// One frame of what the core makes of `stack`, without any of the window's code.
Volume deconvolved(const std::filesystem::path& stack, const Recipe& recipe,
                   const std::string& device = "cpu", Frame frame = {});

/// Whether the preview has nothing left to do for the present parameters.
bool previewIsDone(const ui::Session& session);

/// The headline and detail of each note on `topic`, a line each.
std::string notesOn(const ui::Session& session, Note::Topic topic);

/// The voxels on show for the present frame.
const Volume& shownVoxels(const ui::Session& session);

}  // namespace limpid::test
