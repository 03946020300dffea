#include "core/io/picture_file.h"

#include <fmt/format.h>
#include <png.h>
#include <tiffio.h>

#include <memory>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/io/units.h"

namespace limpid {
namespace {

std::string endingOfPicture(const std::filesystem::path& path) {
  return toLowerCase(pathToText(path.extension()));
}

bool writeRgbTiff(const RgbImage& image, const std::filesystem::path& path) {
#ifdef _WIN32
  TIFF* tiff = TIFFOpenW(path.c_str(), "w");
#else
  TIFF* tiff = TIFFOpen(path.c_str(), "w");
#endif
  if (tiff == nullptr) {
    return false;
  }
  const std::unique_ptr<TIFF, void (*)(TIFF*)> closer(tiff, TIFFClose);
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image.width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image.height);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 3);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0));
  for (int y = 0; y < image.height; ++y) {
    std::vector<Rgb> row(&image.at(0, y), &image.at(0, y) + image.width);  // libtiff may change it.
    if (TIFFWriteScanline(tiff, row.data(), y, 0) != 1) {
      return false;
    }
  }
  return TIFFFlush(tiff) == 1;
}

}  // namespace

std::string pngOf(const RgbImage& image) {
  png_image header{.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.width),
                   .height = static_cast<png_uint_32>(image.height),
                   .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string png(size, '\0');
  if (png_image_write_to_memory(&header, png.data(), &size, 0, image.pixels.data(), 0, nullptr) ==
      0) {
    throw Error(fmt::format("Cannot encode a picture: {}.", +header.message));
  }
  png.resize(size);
  return png;
}

void requirePictureName(const std::filesystem::path& path) {
  if (const std::string ending = endingOfPicture(path);
      ending != ".png" && ending != ".tif" && ending != ".tiff") {
    throw UsageError(fmt::format("The picture {} must end in .png or .tif.", quotePath(path)));
  }
}

void writePicture(const RgbImage& image, const std::filesystem::path& path, IfExists ifExists) {
  requirePictureName(path);
  PendingFile file(path, ifExists);
  if (endingOfPicture(path) == ".png") {
    const std::string png = pngOf(image);
    file.commit(std::as_bytes(std::span(png)));
  } else if (writeRgbTiff(image, file.temporaryPath())) {
    file.commit();
  } else {
    throw file.failedWrite();
  }
}

}  // namespace limpid
