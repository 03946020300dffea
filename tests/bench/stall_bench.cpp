// Times how long the real window's thread is kept from the user while large stacks are worked on.
// Usage: stall_bench [DEVICE]. It needs a display, and 5 GB each of memory and temporary files
// beyond what the job itself takes.

#include <fmt/format.h>

#include <QApplication>
#include <QElapsedTimer>
#include <iostream>

#include "tests/bench/bench_support.h"
#include "tests/ui/fixtures.h"
#include "ui/view/canvas.h"
#include "ui/view/pane.h"
#include "ui/window/main_window.h"

using namespace limpid;
using namespace limpid::test;
using namespace limpid::ui;

namespace {

/// Keeps the longest time that any one event took.
class TimedApplication : public QApplication {
 public:
  using QApplication::QApplication;

  /// Runs `begin` as an event of its own, and then waits until `done`.
  void phase(const char* name, const std::function<void()>& begin,
             const std::function<bool()>& done) {
    longestWork_ = longestDrawing_ = 0;
    QElapsedTimer clock;
    clock.start();
    bool begun = false;
    QTimer::singleShot(0, this, [&] {
      begin();
      begun = true;
    });
    require(waitUntil([&] { return begun && done(); }));
    std::cout << fmt::format(
                     "{:<32}{:8.2f} s   longest stall {:6.1f} ms   longest drawing {:6.1f} ms\n",
                     name, clock.elapsed() / 1e3, longestWork_, longestDrawing_)
              << std::flush;
  }

 private:
  bool notify(QObject* receiver, QEvent* event) override {
    if (nested_) {
      return QApplication::notify(receiver, event);
    }
    const bool drawing = dynamic_cast<RedrawTimer*>(receiver) != nullptr ||
                         event->type() == QEvent::UpdateRequest || event->type() == QEvent::Expose;
    QElapsedTimer clock;
    clock.start();
    nested_ = true;
    const bool handled = QApplication::notify(receiver, event);
    nested_ = false;
    double& longest = drawing ? longestDrawing_ : longestWork_;
    longest = std::max(longest, clock.nsecsElapsed() / 1e6);
    return handled;
  }

  static inline thread_local bool nested_ = false;
  static inline thread_local double longestWork_ = 0;
  static inline thread_local double longestDrawing_ = 0;
};

void load(TimedApplication& application, Session& session, const std::filesystem::path& stack) {
  application.phase(
      "  open, until the XY slice", [&] { session.open({.stack = stack}); },
      [&] { return !session.opening() && !session.raw.picture().empty(); });
  application.phase("  read the rest", [] {}, [&] { return session.raw.ready(); });
}

}  // namespace

int main(int argc, char** argv) try {
  isolateSettings();
  requestOpenGl();
  TimedApplication application(argc, argv);
  const std::string device = argc > 1 ? argv[1] : "auto";
  std::cout << openDevice(device)->name() << '\n';
  const Folder folder;
  MainWindow window({.device = device});
  window.show();
  Session& session = window.session();
  QObject::connect(&session, &Model::failed, [](const QString& why) { qFatal() << why; });

  std::cout << "A small stack, which starts OpenGL\n";
  load(application, session, folder.write("small.tif", confocalPsf()));

  std::cout << "1024 x 1024 x 256, 16 bit\n";
  writeLargeStack(folder / "stack.tif", {1024, 1024, 256});
  load(application, session, folder / "stack.tif");
  const Recipe recipe{.psfs = {folder.write("psf.tif", confocalPsf())}, .iterations = 3};
  application.phase(
      "  preview", [&] { session.recipe.replace(recipe); }, [&] { return previewIsDone(session); });
  application.phase(
      "  deconvolve, 3 iterations", [&] { session.deconvolve(); },
      [&] { return session.result.frames().ready(); });
  application.phase(
      "  save", [&] { session.result.save(folder / "result.tif"); },
      [&] { return !session.result.busy(); });
  remove(folder / "result.tif");

  std::cout << "2048 x 2048 x 512, 16 bit (4 GiB), in place of that stack and its result\n";
  writeLargeStack(folder / "huge.tif", {2048, 2048, 512});
  load(application, session, folder / "huge.tif");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
