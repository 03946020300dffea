#pragma once

#include <cstdint>
#include <filesystem>

namespace limpid {

/// A lock on a file, which the system lifts when its process ends, however that happens.
class FileLock {
 public:
  enum class Kind { Sole, Shared };

  /// Creates the file if need be, and does not wait. Throws Error if it cannot be opened.
  FileLock(const std::filesystem::path& file, Kind kind);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// Never on a disk that has no locks.
  bool heldByAnother() const { return heldByAnother_; }

 private:
  std::intptr_t handle_;
  bool heldByAnother_ = false;
};

}  // namespace limpid
