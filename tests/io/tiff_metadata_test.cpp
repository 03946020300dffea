
#include <fmt/format.h>

#include "tests/io/tiff_files.h"

using namespace limpid;
using namespace limpid::test;

namespace {

std::string omeImage(std::string_view attributes, std::string_view content = "<TiffData/>") {
  return fmt::format(R"(<Image><Pixels SizeX="37" SizeY="21" {}>{}</Pixels></Image>)", attributes,
                     content);
}

std::string omeXml(std::string_view images) {
  return fmt::format(R"(<?xml version="1.0"?><OME UUID="urn:uuid:this">{}</OME>)", images);
}

constexpr std::string_view kThreePlanes = R"(DimensionOrder="XYZCT" SizeZ="3" SizeC="1" SizeT="1")";

}  // namespace

class TiffMetadataTest : public QObject, ScratchTiff {
  Q_OBJECT

  StackInfo imageJ(const std::string& lines, double resolution = 0) {
    return open({.description = "ImageJ=1.54f\nimages=3\n" + lines, .resolution = resolution})
        ->info();
  }

  std::string refusalOf(const TiffSpec& spec) {
    return errorOf([&] { open(spec); });
  }

 private slots:
  void plainPagesAreTakenAsPlanesWithANote() {
    const StackInfo info = open({.resolution = 72})->info();
    QCOMPARE(info.voxelSize, VoxelSize{});
    VERIFY_CONTAINS(notesOf(info), "note: The file does not say what its 3 pages are");
    QCOMPARE(notesOf(open({.pages = 1})->info()), "");
  }

  void hyperstackChannelsNeverBecomePlanes() {
    TiffSpec spec{.pages = 24,
                  .description = "ImageJ=1.54f\nimages=24\nchannels=2\nslices=3\nframes=4\n"};
    const auto source = open(spec);
    QCOMPARE(shapeOf(source->info()), "4 2 3 21 37");
    QCOMPARE(notesOf(source->info()), "");
    QVERIFY(holdsStoredValues(*source, spec));

    spec.description += "order=zct\n";
    QVERIFY(holdsStoredValues(*open(spec), spec, {}, [](Frame frame, std::int64_t z) {
      return 6 * frame.time + 3 * frame.channel + z;
    }));
  }

  void colourHyperstacks() {
    for (const char* lines : {"images=2\nslices=2", "images=6\nchannels=3\nslices=2"}) {
      const TiffSpec spec{
          .pages = 2, .samples = 3, .description = std::string("ImageJ=\n") + lines};
      const auto source = open(spec);
      QCOMPARE(shapeOf(source->info()), "1 3 2 21 37");
      QVERIFY(holdsStoredValues(*source, spec));
    }
  }

  void everySpellingOfAUnit() {
    for (const std::string unit : {"micron", "Microns", "um", "µm", "μm", "\xB5m", "\\u00B5m",
                                   "\\u03BCm", "micrometer", "um\r"}) {
      QCOMPARE(imageJ("spacing=0.3\nunit=" + unit + '\n', 8).voxelSize,
               (VoxelSize{0.125, 0.125, 0.3}));
    }
    QCOMPARE(imageJ("unit=nm\nspacing=250", 1.0 / 64).voxelSize, (VoxelSize{0.064, 0.064, 0.25}));
    QCOMPARE(imageJ("unit=mm\nzunit=nm\nspacing=-250", 4000).voxelSize,
             (VoxelSize{0.25, 0.25, 0.25}));
    QCOMPARE(imageJ("unit=inch", 254000).voxelSize, (VoxelSize{0.1, 0.1, {}}));
    QCOMPARE(imageJ("frames=3\nfinterval=1.5").secondsPerTimePoint, 1.5);
    QCOMPARE(imageJ("frames=3\nfinterval=250\ntunit=ms").secondsPerTimePoint, 0.25);
    QCOMPARE(imageJ("frames=3\nfinterval=2\ntunit=min").secondsPerTimePoint, 120);
  }

  void whatIsNotStatedStaysEmpty() {
    QCOMPARE(imageJ("unit=inch", 72).voxelSize, VoxelSize{});
    QCOMPARE(imageJ("unit=pixel\nspacing=2", 1).voxelSize, VoxelSize{});
    QCOMPARE(imageJ("spacing=2", 4).voxelSize, VoxelSize{});
    for (const std::string spacing : {"0", "NaN", "Infinity", "0,3"}) {
      QCOMPARE(imageJ("unit=um\nspacing=" + spacing, 4).voxelSize, (VoxelSize{0.25, 0.25, {}}));
    }
    const StackInfo odd = imageJ("unit=furlong\nspacing=1", 4);
    QCOMPARE(odd.voxelSize, VoxelSize{});
    VERIFY_CONTAINS(notesOf(odd), "unit of length");
    QVERIFY(!odd.secondsPerTimePoint);
  }

  void doubtfulLabelsArePointedOut() {
    QCOMPARE(notesOf(imageJ("slices=3\nunit=um\nspacing=0.3")), "");
    VERIFY_CONTAINS(notesOf(imageJ("slices=3")), "note: The file's 3 pages were taken as Z");
    VERIFY_CONTAINS(notesOf(imageJ("slices=3\nfinterval=2")),
                    "warning: The file's 3 pages were taken as Z");
    VERIFY_CONTAINS(notesOf(imageJ("frames=3")), "warning: The file's 3 pages were taken as time");
    VERIFY_CONTAINS(notesOf(imageJ("cf=0\nc0=-32768\nc1=1")), "calibration function");
    VERIFY_CONTAINS(notesOf(open({.pages = 9, .description = "ImageJ=1.11a\nchannels=9"})->info()),
                    "warning: The file says that it has 9 channels of one plane");
  }

  void metadataThatContradictsThePagesIsRefused() {
    VERIFY_CONTAINS(refusalOf({.description = "ImageJ=1\nimages=4\nslices=4"}),
                    "4 pages and it holds 3");
    VERIFY_CONTAINS(refusalOf({.description = "ImageJ=1\nimages=2\nchannels=2"}),
                    "2 pages and it holds 3");
    VERIFY_CONTAINS(refusalOf({.description = "ImageJ=1\nimages=3\nchannels=2"}),
                    "counts 3 images");
    VERIFY_CONTAINS(refusalOf({.description = "ImageJ=1\nchannels=two"}), "not a positive number");
    VERIFY_CONTAINS(refusalOf({.description = R"({"shape": [4, 21, 37]})"}),
                    "4 pages and it holds 3");
    VERIFY_CONTAINS(refusalOf({.description = R"({"shape": [3, 37, 21]})"}), "not the Y and X");
    // The directory and its long description follow the one page, and are not a second one.
    VERIFY_CONTAINS(
        refusalOf({.pages = 1, .description = "ImageJ=1\nimages=2\n" + std::string(9000, ' ')}),
        "2 pages and it holds 1");
  }

  void numPyArraysWithNamedAxes() {
    const TiffSpec spec{.pages = 24,
                        .description = R"({"shape": [2, 4, 1, 3, 21, 37], "axes": "CTQZYX"})"};
    const auto source = open(spec);
    QCOMPARE(shapeOf(source->info()), "4 2 3 21 37");
    QCOMPARE(notesOf(source->info()), "");
    QVERIFY(holdsStoredValues(*source, spec, {}, [](Frame frame, std::int64_t z) {
      return 12 * frame.channel + 3 * frame.time + z;
    }));

    const TiffSpec asColours{.pages = 1,
                             .samples = 3,
                             .planar = true,
                             .description = R"({"shape": [3, 21, 37], "axes": "ZYX"})"};
    QCOMPARE(shapeOf(open(asColours)->info()), "1 1 3 21 37");
    QVERIFY(holdsStoredValues(*open(asColours), asColours));
  }

  void numPyArraysWithoutNamesSayWhatWasAssumed() {
    for (const auto& [leading, shape] : {std::pair{"2, 30", "1 2 30"},
                                         {"30, 2", "1 2 30"},
                                         {"6, 10", "6 1 10"},
                                         {"5, 2, 6", "5 2 6"},
                                         {"5, 6, 2", "5 2 6"}}) {
      const StackInfo info =
          open({.pages = 60, .description = fmt::format(R"({{"shape": [{}, 21, 37]}})", leading)})
              ->info();
      QCOMPARE(shapeOf(info), std::string(shape) + " 21 37");
      VERIFY_CONTAINS(notesOf(info), "warning: The file does not name its axes");
    }
    VERIFY_CONTAINS(notesOf(open({.description = R"({"shape": [3, 21, 37]})"})->info()),
                    "note: The file does not name its axes. They were taken as 3 Z planes");
    VERIFY_CONTAINS(notesOf(open({.description = R"({"shape": [2, 21, 37]})"})->info()),
                    "several arrays");
    QCOMPARE(open({.description = R"({"shape": [21, 37]})"})->info().extent.z, 3);
    VERIFY_CONTAINS(refusalOf({.pages = 16, .description = R"({"shape": [2, 2, 2, 2, 21, 37]})"}),
                    "more dimensions");
    VERIFY_CONTAINS(
        refusalOf({.width = 2, .pages = 6, .description = R"({"shape": [2, 3, 21, 2]})"}),
        "Y and X last");
  }

  void everyOmeDimensionOrder() {
    std::string order = "CTZ";
    do {
      const TiffSpec spec{.pages = 24,
                          .description = omeXml(omeImage(fmt::format(
                              R"(DimensionOrder="XY{}" SizeC="2" SizeZ="3" SizeT="4")", order)))};
      const auto source = open(spec);
      QCOMPARE(shapeOf(source->info()), "4 2 3 21 37");
      QVERIFY(holdsStoredValues(*source, spec, {}, [&](Frame frame, std::int64_t z) {
        std::int64_t page = 0;
        for (const char axis : {order[2], order[1], order[0]}) {
          page = axis == 'C'   ? 2 * page + frame.channel
                 : axis == 'Z' ? 3 * page + z
                               : 4 * page + frame.time;
        }
        return page;
      }));
    } while (std::ranges::next_permutation(order).found);
  }

  void omeTiffDataPlacesThePages() {
    const TiffSpec spec{
        .description = omeXml(omeImage(
            kThreePlanes, R"(<TiffData IFD="2"/><TiffData IFD="0" FirstZ="1" PlaneCount="2"/>)"))};
    QVERIFY(holdsStoredValues(*open(spec), spec, {},
                              [](Frame, std::int64_t z) { return (z + 2) % 3; }));
    const auto refusalWith = [&](std::string_view data) {
      return refusalOf({.description = omeXml(omeImage(kThreePlanes, data))});
    };
    VERIFY_CONTAINS(refusalWith(R"(<TiffData PlaneCount="2"/>)"), "3 pages and it holds 2");
    VERIFY_CONTAINS(refusalWith(R"(<TiffData IFD="3"/>)"), "a page that is not there");
    VERIFY_CONTAINS(refusalWith(R"(<TiffData FirstC="1"/>)"), "outside the image");
    VERIFY_CONTAINS(refusalWith("<TiffData>"), "not XML");
  }

  void omeCalibrationWithANamespacePrefix() {
    const StackInfo info =
        open(
            {.description = fmt::format(
                 R"(<o:OME xmlns:o="x"><o:Image><o:Pixels SizeX="37" SizeY="21" {} PhysicalSizeX="0.1"
           PhysicalSizeZ="250" PhysicalSizeZUnit="nm" TimeIncrement="2" TimeIncrementUnit="min"/>
           </o:Image></o:OME>)",
                 kThreePlanes)})
            ->info();
    QCOMPARE(info.voxelSize, (VoxelSize{0.1, {}, 0.25}));
    QCOMPARE(info.secondsPerTimePoint, 120);
  }

  void omeImagesInOtherFiles() {
    const std::string elsewhere =
        omeImage(kThreePlanes, "<TiffData><UUID>urn:uuid:other</UUID></TiffData>");
    VERIFY_CONTAINS(refusalOf({.description = omeXml(elsewhere)}), "multi-file OME-TIFF");
    const std::string here =
        omeImage(R"(DimensionOrder="XYZCT" SizeZ="1" SizeC="3" SizeT="1")",
                 R"(<TiffData><UUID FileName="renamed.tif">urn:uuid:this</UUID></TiffData>)");
    const StackInfo info = open({.description = omeXml(elsewhere + here)})->info();
    QCOMPARE(shapeOf(info), "1 3 1 21 37");
    VERIFY_CONTAINS(notesOf(info), "warning: The file describes 2 images");
  }
};

QTEST_APPLESS_MAIN(TiffMetadataTest)
#include "tiff_metadata_test.moc"
