#pragma once

// Stacks on disk. The rest of the program knows no file format.

#include <filesystem>
#include <memory>

#include "core/image/stack.h"
#include "core/io/pending_file.h"
#include "core/io/reading.h"
#include "core/io/writing.h"

namespace limpid {

/// Opens a file, a folder, or the files that a pattern in the path's last part matches. Reads the
/// headers and no voxels. Throws Error for a stack that is missing, cut off or unsupported.
std::unique_ptr<Source> openStack(const std::filesystem::path& path, const Reading& reading = {});

/// The same for a job: if no series is chosen, and the file starts with a snapshot or a line scan,
/// it opens the first volume.
std::unique_ptr<Source> openVolume(const std::filesystem::path& path, Reading reading = {});

/// A warning, if openVolume() with this reading has passed over a series.
std::optional<Note> noteOnFirstVolume(const Source& opened, const Reading& reading);

/// The next level of the pyramid that `source` was opened from. Null if there is none.
std::unique_ptr<Source> openCoarser(const Source& source);

/// Starts a file in the format that its name asks for, under a temporary name until finish().
/// Throws Error at once if it exists, cannot be created or would not fit on the disk. Compressing
/// and scaling happen in finish(), which `stop` interrupts.
std::unique_ptr<Sink> createStack(const std::filesystem::path& path, const StackInfo& info,
                                  IfExists ifExists, Writing writing = {},
                                  std::stop_token stop = {});

/// Whether openStack() takes the last part of `path` for a pattern of names.
bool isPattern(const std::filesystem::path& path);

/// Whether the name ends in .zarr, and so is that of a folder which is one stack.
bool isZarrName(const std::filesystem::path& path);

bool isImarisName(const std::filesystem::path& path);

/// Whether the name ends as those of the image files and stores that we read do.
bool hasStackExtension(const std::filesystem::path& path);

/// Whether it is that of a file which only goes with a stack's own, such as ICS's .ids.
bool isSidecarName(const std::filesystem::path& path);

/// "*.tif *.tiff ...", for a dialog that opens stacks.
std::string stackNamePatterns();

/// "cell" for cell.ome.tif, and a folder's own name.
std::filesystem::path stackStem(const std::filesystem::path& path);

}  // namespace limpid
