#pragma once

#include <stop_token>
#include <thread>

namespace limpid::cli {

/// Turns Ctrl-C and termination into a request to stop, so that work ends cleanly.
class Interruption {
 public:
  Interruption();

  std::stop_token token() const { return interrupted_.get_token(); }

 private:
  std::stop_source interrupted_;
  std::jthread watcher_;
};

}  // namespace limpid::cli
