#include "core/base/platform_lock.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#endif

#include <fmt/format.h>

#include <cerrno>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace limpid {
namespace {

Error cannotLock(const std::filesystem::path& file, int cause) {
  return Error(
      fmt::format("Cannot write {}: {}.", quotePath(file), std::system_category().message(cause)));
}

}  // namespace

#ifdef _WIN32

FileLock::FileLock(const std::filesystem::path& file, Kind kind) {
  HANDLE handle = CreateFileW(file.c_str(), GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (handle == INVALID_HANDLE_VALUE) {
    throw cannotLock(file, static_cast<int>(GetLastError()));
  }
  handle_ = reinterpret_cast<std::intptr_t>(handle);
  OVERLAPPED start{};
  const DWORD flags =
      LOCKFILE_FAIL_IMMEDIATELY | (kind == Kind::Sole ? LOCKFILE_EXCLUSIVE_LOCK : 0);
  heldByAnother_ =
      LockFileEx(handle, flags, 0, 1, 0, &start) == 0 && GetLastError() == ERROR_LOCK_VIOLATION;
}

FileLock::~FileLock() {
  CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

#else

FileLock::FileLock(const std::filesystem::path& file, Kind kind)
    : handle_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (handle_ < 0) {
    throw cannotLock(file, errno);
  }
  heldByAnother_ =
      flock(static_cast<int>(handle_), LOCK_NB | (kind == Kind::Sole ? LOCK_EX : LOCK_SH)) != 0 &&
      errno == EWOULDBLOCK;
}

FileLock::~FileLock() {
  close(static_cast<int>(handle_));
}

#endif

}  // namespace limpid
