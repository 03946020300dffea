#pragma once

#include <fstream>

#include "core/image/stack.h"
#include "core/io/pending_file.h"

namespace limpid {

/// A pending file that is written and read at any offset. Throws Error, naming it as the user does.
class OutputFile {
 public:
  OutputFile(const std::filesystem::path& path, IfExists ifExists);

  void requireRoom(std::int64_t bytes) const;
  void write(std::int64_t offset, std::span<const std::byte> bytes);
  void read(std::int64_t offset, std::span<std::byte> bytes);

  /// Places `part` among planes that start at `offset`: channel fastest, then Z, then time.
  void writeRegion(std::int64_t offset, const StackInfo& info, Frame frame, Index3 origin,
                   const Volume& part);

  void commit();
  Error error(std::string_view cause) const { return file_.writeError(cause); }

 private:
  void checkStream() const;

  PendingFile file_;
  std::fstream stream_;
};

}  // namespace limpid
