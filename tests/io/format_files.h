#pragma once

// Makers' files, put together byte by byte from their specifications. Their planes hold
// storedValue(TiffSpec{}, ...) for 37 x 21 pixels of uint16, counted in the order of the file.

#include <array>
#include <map>

#include "tests/io/tiff_files.h"

namespace limpid::test {

struct StkSpec {
  std::int64_t planes = 4;
  std::int32_t nanometresApart = 300;
  std::vector<std::uint32_t> wavelengths{520, 520, 520, 520};
};

/// 0.16 x 0.17 um pixels, and a plane every 250 ms. Its description is a stale one of ImageJ's.
std::string stkFile(const StkSpec& spec = {});

struct LsmSpec {
  std::int64_t depth = 3;
  std::int64_t timePoints = 2;
  std::int64_t positions = 1;
  bool lzw = false;
  bool depthsAtOffset = false;
};

/// Two channels in two tracks, with a third track that is off. Voxels of 0.125 x 0.125 x 0.5 um.
std::string lsmFile(const LsmSpec& spec = {});

struct MrcSpec {
  bool deltaVision = true;
  bool bigEndian = false;
  std::int16_t sequence = 0;
  std::int32_t spaceGroup = 1;
};

/// 24 sections. As DeltaVision they are 2 channels, 3 planes and 4 time points.
std::string mrcFile(const MrcSpec& spec = {});

/// Channel, slice, frame and position of each page. The first page holds plane `firstPlane`.
std::string microManagerFile(const std::vector<std::array<std::uint32_t, 4>>& pages,
                             std::int64_t firstPlane = 0);

/// The JSON of each page's axes.
std::string ndTiffFile(const std::vector<std::string>& axes, std::int64_t firstPlane = 0);

std::string metaSeriesDescription(double focus);

/// Two channels, with all that a file can say of the microscope.
StackInfo fullyDescribedStack();

/// Small files of every kind that Limpid reads.
std::vector<std::string> filesOfEveryKind();

}  // namespace limpid::test
