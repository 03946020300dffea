#include <random>
#include <thread>

#include "tests/io/tiff_files.h"

using namespace limpid;
using namespace limpid::test;

class TiffPixelsTest : public QObject, ScratchTiff {
  Q_OBJECT

 private slots:
  void everyLosslessCodecLoadsAlike() {
    for (const int codec : {COMPRESSION_NONE, COMPRESSION_PACKBITS, COMPRESSION_LZW,
                            COMPRESSION_ADOBE_DEFLATE, COMPRESSION_LZMA, COMPRESSION_ZSTD}) {
      const TiffSpec spec{.compression = codec};
      const auto source = open(spec);
      QCOMPARE(shapeOf(source->info()), "1 1 3 21 37");
      QVERIFY(holdsStoredValues(*source, spec));
    }
  }

  void anyRegionOfAnyStorageHasTheStoredValues() {
    std::mt19937 random(1);
    const auto below = [&](std::int64_t count) -> std::int64_t { return random() % count; };
    for (int trial = 0; trial < 600; ++trial) {
      TiffSpec spec{.width = 1 + below(50),
                    .height = 1 + below(40),
                    .pages = 1 + below(3),
                    .samples = 1 + 2 * below(2),
                    .type = static_cast<SampleType>(below(8)),
                    .planar = below(2) == 0,
                    .rowsPerStrip = 1 + below(45),
                    .tileSide = below(3) == 0 ? 16 : 0,
                    .compression = below(2) == 0 ? COMPRESSION_NONE : COMPRESSION_LZW,
                    .mode = std::array{"wl", "wb", "wl8", "wb8"}[below(4)]};
      if ((spec.type == SampleType::UInt8 || spec.type == SampleType::UInt16) && below(2) == 0) {
        spec.packedBits = 8 * sampleBytes(spec.type) - 1 - below(7);
      }
      const auto source = open(spec);
      const Index3 extent{spec.width, spec.height, spec.pages};
      QCOMPARE(source->info().extent, extent);
      QCOMPARE(source->info().channels, spec.samples);
      Box box;
      for (const int axis : kAxes) {
        box.origin[axis] = below(extent[axis]);
        box.extent[axis] = 1 + below(extent[axis] - box.origin[axis]);
      }
      QVERIFY2(holdsStoredValues(*source, spec) && holdsStoredValues(*source, spec, box),
               qPrintable(QString("trial %1").arg(trial)));
    }
  }

  void regionsOfLargePlanes() {
    const TiffSpec spec{.width = 5000, .height = 70, .pages = 1, .rowsPerStrip = 70};
    const auto source = open(spec);
    QVERIFY(holdsStoredValues(*source, spec, Box{{4000, 3, 0}, {5, 60, 1}}));
    QVERIFY(holdsStoredValues(*source, spec, Box{{10, 3, 0}, {4900, 67, 1}}));
  }

  void predictorsAndReversedBitsAreUndone() {
    const auto with = [](std::uint32_t tag, int value) {
      return [=](TIFF* tiff) { TIFFSetField(tiff, tag, value); };
    };
    for (const TiffSpec& spec :
         {TiffSpec{.compression = COMPRESSION_LZW,
                   .mode = "wb",
                   .setTags = with(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL)},
          TiffSpec{.type = SampleType::Float32,
                   .compression = COMPRESSION_ADOBE_DEFLATE,
                   .setTags = with(TIFFTAG_PREDICTOR, PREDICTOR_FLOATINGPOINT)},
          TiffSpec{.setTags = with(TIFFTAG_FILLORDER, FILLORDER_LSB2MSB)}}) {
      QVERIFY(holdsStoredValues(*open(spec), spec));
    }
  }

  void paletteImagesGiveTheirIndices() {
    std::vector<std::uint16_t> colours(256, 40000);
    const TiffSpec spec{.type = SampleType::UInt8, .setTags = [&](TIFF* tiff) {
                          TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
                          TIFFSetField(tiff, TIFFTAG_COLORMAP, colours.data(), colours.data(),
                                       colours.data());
                        }};
    const auto source = open(spec);
    QCOMPARE(source->info().channels, 1);
    QVERIFY(holdsStoredValues(*source, spec));
  }

  void thumbnailsAreNotPlanes() {
    TiffSpec thumbnail{
        .width = 8, .height = 4, .pages = 1, .samples = 3, .setTags = [](TIFF* tiff) {
          TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
        }};
    QCOMPARE(shapeOf(open(thumbnail)->info()), "1 3 1 4 8");
    const TiffSpec spec{.mode = "a"};
    writeTiff(path, spec);
    thumbnail.mode = "a";
    const auto source = open(thumbnail);
    QCOMPARE(shapeOf(source->info()), "1 1 3 21 37");
    QVERIFY(holdsStoredValues(*source, spec));
  }

  void aRegionDecodesOnlyWhatItTouches() {
    for (const std::int64_t tileSide : {0, 16}) {
      const TiffSpec spec{.tileSide = tileSide, .compression = COMPRESSION_ADOBE_DEFLATE};
      writeTiff(path, spec);
      writeBytes(path, readBytes(path).replace(8, 4, "ruin"));  // The first strip or tile.
      const auto source = openStack(path);
      QVERIFY(holdsStoredValues(*source, spec, Box{{0, 16, 0}, {37, 5, 3}}));
      VERIFY_CONTAINS(errorOf([&] { holdsStoredValues(*source, spec); }),
                      "stack.tif\": the file is damaged");
    }
  }

  void manyThreadsReadAtOnce() {
    const TiffSpec spec{.pages = 40, .compression = COMPRESSION_LZW};
    const auto source = open(spec);
    std::atomic<int> right = 0;
    std::vector<std::jthread> threads(8);
    std::ranges::generate(threads, [&] {
      return std::jthread([&] { right += holdsStoredValues(*source, spec) ? 1 : 0; });
    });
    threads.clear();
    QCOMPARE(right.load(), 8);
  }

  void readingOutsideTheStackIsAMistake() {
    const auto source = open({});
    QVERIFY_THROWS_EXCEPTION(std::logic_error, readVolume(*source, {}, {{0, 0, 3}, {1, 1, 1}}));
    QVERIFY_THROWS_EXCEPTION(std::logic_error, readVolume(*source, {0, 1}, wholeBox({1, 1, 1})));
  }
};

QTEST_APPLESS_MAIN(TiffPixelsTest)
#include "tiff_pixels_test.moc"
