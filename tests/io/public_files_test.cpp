#include <cmath>
#include <nlohmann/json.hpp>

#include "core/io/contents.h"
#include "tests/io/tiff_files.h"
#include "tests/support/shared_files.h"

using namespace limpid;
using namespace limpid::test;

namespace {

double checksumOf(const Source& source) {
  const StackInfo& info = source.info();
  double sum = 0;
  std::int64_t position = 0;
  for (std::int64_t index = 0; index < info.frameCount(); ++index) {
    const Volume volume = readVolume(source, info.frameAt(index), wholeBox(info.extent));
    forEachIndex(info.extent,
                 [&](Index3 at) { sum += volume.valueAt(at) * (1 + position++ % 251); });
  }
  return sum;
}

}  // namespace

class PublicFilesTest : public QObject {
  Q_OBJECT

  std::filesystem::path data_ = sharedFolder() / "data";
  nlohmann::json files_;

 private slots:
  void initTestCase() {
    if (!std::filesystem::exists(data_ / "manifest.json")) {
      QSKIP("The public microscope files are not beside the checkout.");
    }
    files_ = nlohmann::json::parse(readBytes(data_ / "manifest.json")).at("files");
  }

  void matchesTheManifest_data() {
    QTest::addColumn<std::size_t>("index");
    for (std::size_t index = 0; index < files_.size(); ++index) {
      QTest::newRow(files_[index].at("path").get<std::string>().c_str()) << index;
    }
  }

  void matchesTheManifest() {
    QFETCH(std::size_t, index);
    const nlohmann::json& file = files_[index];
    const std::string path = file.at("path");
    // The manifest describes most members of a set as they are alone.
    const bool member =
        path.find("multifile-Z") != std::string::npos && file.at("shape_tczyx")[2] == 1;
    if (member) {
      QCOMPARE(checksumOf(*openStack(data_ / path)),
               checksumOf(*openStack(data_ / "formats/ome-companion/multifile.companion.ome")));
    }
    const auto source = openStack(data_ / path, {.plain = member});
    const StackInfo& info = source->info();
    const nlohmann::json shape{info.timePoints, info.channels, info.extent.z, info.extent.y,
                               info.extent.x};
    QCOMPARE(shape.dump(), file.at("shape_tczyx").dump());
    QCOMPARE(contentsOf(*source).storedType, file.at("dtype").get<std::string>());
    const double checksum = file.at("checksum");
    QCOMPARE_LE(std::abs(checksumOf(*source) - checksum),
                info.type == SampleType::Float32 ? 1e-9 * std::abs(checksum) : 0);
    QCOMPARE(info.provenance, "");

    const bool calibrated = !file.at("voxel_um").is_null();
    for (const int axis : kAxes) {
      const nlohmann::json size =
          calibrated ? file.at("voxel_um").at(std::string(1, "xyz"[axis])) : nullptr;
      QCOMPARE(info.voxelSize[axis].has_value(), !size.is_null());
      QVERIFY(size.is_null() || std::abs(*info.voxelSize[axis] / size.get<double>() - 1) < 1e-7);
    }
  }

  void theMicroscopeIsDescribed() {
    const StackInfo deltaVision = openStack(data_ / "formats/dv-mrc/toxo.dv")->info();
    QCOMPARE(deltaVision.objective, (Objective{1.35, 100, "oil"}));
    QCOMPARE(deltaVision.channel(1).emission, 632);
    VERIFY_CONTAINS(notesOf(deltaVision), "deconvolved already");
    const StackInfo ome = openStack(data_ / "formats/ome/multiseries.ome.tiff")->info();
    QCOMPARE(ome.channel(1), (ChannelInfo{.emission = 525, .excitation = 475}));
    QCOMPARE(ome.objective, Objective());
    QVERIFY(openStack(data_ / "formats/imagej/xyzc_16bit__spots.tif")->info().channel(1).colour);
  }
};

QTEST_APPLESS_MAIN(PublicFilesTest)
#include "public_files_test.moc"
