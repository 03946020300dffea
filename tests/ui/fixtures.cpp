#include "tests/ui/fixtures.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <cmath>
#include <random>

#include "core/image/memory_stack.h"
#include "core/io/stack_file.h"
#include "tests/support/volumes.h"
#include "ui/model/guidance.h"

namespace limpid::test {

bool waitUntil(const std::function<bool()>& done) {
  const QDeadlineTimer deadline(std::chrono::minutes(4));
  QTimer heartbeat;
  heartbeat.start(20);
  while (!done() && !deadline.hasExpired()) {
    QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  }
  return done();
}

Volume widefieldPsf(Index3 extent) {
  return makeVolume(extent, [&](Index3 at) {
    const Index3 from = at - Index3{extent.x / 2, extent.y / 2, extent.z / 2};
    const double variance = 1.5 + 0.25 * from.z * from.z;
    return std::exp(-0.5 * (from.x * from.x + from.y * from.y) / variance) / variance;
  });
}

Volume confocalPsf() {
  return gaussianVolume({9, 9, 7}, {4, 4, 3}, {1.2, 1.2, 1});
}

Volume beads(Index3 extent, const Volume& psf, unsigned seed) {
  Volume stack = randomVolume(extent, seed, 97, 103);
  std::mt19937 random(seed);
  const Index3 size = psf.extent();
  for (std::int64_t bead = 0; bead <= voxelCount(extent) / 4000; ++bead) {
    Index3 corner;
    for (const int axis : kAxes) {
      corner[axis] = static_cast<std::int64_t>(random() % extent[axis]) - size[axis] / 2;
    }
    const Box lit = intersection({corner, size}, wholeBox(extent));
    forEachIndex(lit.extent,
                 [&](Index3 at) { stack[lit.origin + at] += 800 * psf[lit.origin + at - corner]; });
  }
  return stack;
}

void isolateSettings() {
  static const QTemporaryDir kHome;
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"}) {
    qputenv(name, kHome.path().toLocal8Bit());
  }
}

std::filesystem::path Folder::operator/(const char* name) const {
  return ui::qtToPath(folder_.filePath(name));
}

std::filesystem::path Folder::write(const char* name, Volume volume) const {
  const StackInfo info{
      .extent = volume.extent(), .type = volume.type(), .voxelSize = volume.voxelSize()};
  return write(name, info, [&](Frame) { return std::move(volume); });
}

std::filesystem::path Folder::write(const char* name, const StackInfo& info,
                                    const std::function<Volume(Frame)>& frame) const {
  const auto sink = createStack(*this / name, info, IfExists::Replace);
  for (std::int64_t index = 0; index < info.frameCount(); ++index) {
    sink->write(info.frameAt(index), {}, frame(info.frameAt(index)));
  }
  sink->finish({});
  return *this / name;
}

Volume readFrame(const std::filesystem::path& file, Frame frame) {
  const auto source = openStack(file);
  return readVolume(*source, frame, wholeBox(source->info().extent));
}

Volume deconvolved(const std::filesystem::path& stack, const Recipe& recipe,
                   const std::string& device, Frame frame) {
  const auto source = openStack(stack);
  MemoryStack result(resultInfo(source->info(), recipe));
  runJob(*source, recipe, {.device = device}, result);
  return readVolume(result, frame, wholeBox(result.info().extent));
}

bool previewIsDone(const ui::Session& session) {
  return !session.opening() && session.preview.complete() && !session.preview.busy();
}

std::string notesOn(const ui::Session& session, Note::Topic topic) {
  QString text;
  for (const ui::Advice& advice : ui::adviceOn(session)) {
    text += advice.topic == topic ? advice.headline + ' ' + advice.detail + '\n' : "";
  }
  return text.toStdString();
}

const Volume& shownVoxels(const ui::Session& session) {
  static const Volume kNothing;
  const ui::Patch* patch = findPatch(session.shown().picture, session.position.frame());
  return patch != nullptr ? *patch->voxels : kNothing;
}

}  // namespace limpid::test
