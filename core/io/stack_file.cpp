#include "core/io/stack_file.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/io/imagej_sink.h"
#include "core/io/tiff_source.h"
#include "core/io/units.h"
#include "core/io/unread_formats.h"

namespace limpid {

std::unique_ptr<Source> openStack(const std::filesystem::path& path) {
  try {
    refuseKnownExtension(path);
    if (std::unique_ptr<Source> source = openTiff(path)) {
      return source;
    }
    throw InputFile(path).size() == 0 ? BadFile("the file is empty. Copy or export it again.")
                                      : BadFile::unsupported("it is not a TIFF file");
  } catch (const BadFile& problem) {
    throw problem.naming(path);
  }
}

std::unique_ptr<Sink> createStack(const std::filesystem::path& path, const StackInfo& info,
                                  IfExists ifExists) {
  const std::filesystem::path name = textToPath(toLowerCase(pathToText(path.filename())));
  const bool tiff = name.extension() == ".tif" || name.extension() == ".tiff";
  if (!tiff || name.stem().extension() == ".ome") {
    throw UsageError(fmt::format(
        "Cannot write {}: Limpid writes only ImageJ TIFF so far. End the name in .tif or .tiff, "
        "without .ome.",
        quotePath(path)));
  }
  return createImageJTiff(path, info, ifExists);
}

}  // namespace limpid
