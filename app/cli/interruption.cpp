#include "app/cli/interruption.h"

#include <atomic>
#include <chrono>

#include "core/base/platform.h"

namespace limpid::cli {
namespace {

std::atomic<bool> signalled = false;

}  // namespace

// A signal handler may set a flag and little else, so a thread carries the request from there.
Interruption::Interruption()
    : watcher_([this](std::stop_token done) {
        while (!done.stop_requested() && !signalled) {
          std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        interrupted_.request_stop();
      }) {
  handleTerminationSignals([](int) { signalled = true; });
}

}  // namespace limpid::cli
