#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "core/image/stack.h"

namespace limpid {

/// Lets a stack in memory stand where a recipe takes a file, as long as this lives. A record has
/// its path as that of a file which cannot be found again.
class LentStack {
 public:
  LentStack(std::shared_ptr<const Source> stack, std::string_view name);
  LentStack(const LentStack&) = delete;
  LentStack& operator=(const LentStack&) = delete;
  ~LentStack();

  const std::filesystem::path& path() const { return path_; }

  /// Null unless one has this path.
  static std::unique_ptr<Source> open(const std::filesystem::path& path);

 private:
  std::filesystem::path path_;
};

}  // namespace limpid
