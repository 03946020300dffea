#pragma once

#include <stdexcept>
#include <stop_token>

namespace limpid {

/// A failure for the user to read: the message names the file or parameter, and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A parameter that is malformed or out of range.
class UsageError : public Error {
 public:
  using Error::Error;
};

class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// What to say of std::bad_alloc.
inline constexpr const char* kOutOfMemory =
    "Out of memory. Close other programs, or set a lower memory limit.";

/// The user asked to stop. Not an Error: nothing went wrong.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "Cancelled"; }
};

inline void throwIfCancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) {
    throw Cancelled();
  }
}

}  // namespace limpid
