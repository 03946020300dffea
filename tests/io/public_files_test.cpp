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

void compareVoxelSize(const StackInfo& info, const nlohmann::json& stated) {
  for (const int axis : kAxes) {
    const nlohmann::json size = stated.is_null() ? nullptr : stated.at(std::string(1, "xyz"[axis]));
    QCOMPARE(info.voxelSize[axis].has_value(), !size.is_null());
    QVERIFY(size.is_null() || std::abs(*info.voxelSize[axis] / size.get<double>() - 1) < 1e-6);
  }
}

std::string shapeAsJson(const StackInfo& info) {
  return nlohmann::json{info.timePoints, info.channels, info.extent.z, info.extent.y, info.extent.x}
      .dump();
}

/// Only where the manifest has a number.
void compareNumber(std::optional<double> actual, const nlohmann::json& expected) {
  QVERIFY(!expected.is_number() ||
          std::abs(actual.value_or(0) / expected.get<double>() - 1) < 1e-4);
}

void compareOptics(const StackInfo& info, const nlohmann::json& file) {
  compareNumber(info.objective.numericalAperture, file.at("na"));
  compareNumber(info.objective.immersionIndex, file.at("immersion_index"));
  for (std::int64_t index = 0; index < info.channels; ++index) {
    const ChannelInfo channel = info.channel(index);
    const auto stated = [&](const char* key) {
      const nlohmann::json list = file.value(key, nlohmann::json::array());
      return index < std::ssize(list) ? list[index] : nlohmann::json();
    };
    compareNumber(channel.emission, stated("emission_nm"));
    compareNumber(channel.physicalPinhole, stated("pinhole_diameter_um"));
    if (const nlohmann::json band = stated("detection_bands_nm"); band.is_array()) {
      compareNumber(channel.emission, (band[0].get<double>() + band[1].get<double>()) / 2);
    }
    // Leica's Airy unit is that of 580 nm.
    const bool isLeica = file.at("path").get<std::string>().starts_with("lif");
    const double unit = 1.22e-3 * (isLeica ? 580 : channel.emission.value_or(0)) /
                        info.objective.numericalAperture.value_or(1);
    compareNumber(channel.pinhole.value_or(0) / unit, stated("pinhole_airy"));
  }
}

void compareRegionsWithTheWhole(const Source& source) {
  const StackInfo& info = source.info();
  std::mt19937 random(5);
  const Frame frame = info.frameAt(info.frameCount() - 1);
  const Volume whole = readVolume(source, frame, wholeBox(info.extent));
  for (int trial = 0; trial < 20; ++trial) {
    Box box;
    for (const int axis : kAxes) {
      box.origin[axis] = random() % info.extent[axis];
      box.extent[axis] = 1 + random() % (info.extent[axis] - box.origin[axis]);
    }
    QVERIFY(std::ranges::equal(readVolume(source, frame, box).bytes(), crop(whole, box).bytes()));
  }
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
    QCOMPARE(shapeAsJson(info), file.at("shape_tczyx").dump());
    QCOMPARE(contentsOf(*source).storedType, file.at("dtype").get<std::string>());
    const double checksum = file.at("checksum");
    QCOMPARE_LE(std::abs(checksumOf(*source) - checksum),
                info.type == SampleType::Float32 ? 1e-9 * std::abs(checksum) : 0);
    QCOMPARE(info.provenance, "");
    compareVoxelSize(info, file.at("voxel_um"));
  }

  void makersFilesMatchTheirManifest_data() {
    QTest::addColumn<std::string>("entry");
    for (const nlohmann::json& file :
         nlohmann::json::parse(readBytes(data_ / "vendor/manifest.json"))) {
      QTest::newRow(file.at("path").get<std::string>().c_str()) << file.dump();
    }
  }

  void makersFilesMatchTheirManifest() {
    QFETCH(std::string, entry);
    const nlohmann::json file = nlohmann::json::parse(entry);
    const std::filesystem::path path = data_ / "vendor" / file.at("path").get<std::string>();
#ifdef __MINGW32__
    if (isImarisName(path)) {
      QSKIP("This build has no HDF5.");
    }
#endif
    const auto first = openStack(path);
    QCOMPARE(std::max<int>(contentsOf(*first).series.size(), 1),
             file.at("series_count").get<int>());
    QCOMPARE(contentsOf(*first).storedType, file.at("dtype").get<std::string>());
    compareVoxelSize(first->info(), file.at("voxel_um"));
    compareOptics(first->info(), file);
    for (int number = 0;
         const nlohmann::json& series : file.value("all_series", nlohmann::json::array({file}))) {
      const auto source = openStack(path, {.series = ++number});
      QCOMPARE(shapeAsJson(source->info()), series.at("shape_tczyx").dump());
      QCOMPARE(checksumOf(*source), series.at("checksum").get<double>());
      compareRegionsWithTheWhole(*source);
    }
  }

  void makersModesAreUnderstood() {
    const auto channel = [&](const char* name, int index = 0) {
      return openStack(data_ / "vendor" / name)->info().channel(index);
    };
    QCOMPARE(channel("czi/widefield_zstd1_c4z5.czi").modality, Modality::Widefield);
    QCOMPARE(channel("czi/confocal_mosaic_t2c2z2.czi").modality, Modality::Confocal);
    QVERIFY(channel("czi/confocal_mosaic_t2c2z2.czi", 1).isTransmitted());
    QCOMPARE(channel("nd2/a1_confocal_t3c2z10.nd2", 1).modality, Modality::Confocal);
    QCOMPARE(channel("nd2/a1_confocal_t3c2z10.nd2", 1).excitation, 561);
    QVERIFY(channel("nd2/camera_c4.nd2").isTransmitted());
    QCOMPARE(channel("lif/sp8_xzt_xzy_xz_c2.lif", 1).excitation, 552);
    // Only its text tells of the disk and of the laser.
    const ChannelInfo disk = channel("nd2/spinning_disk_z11.nd2");
    QCOMPARE(std::tuple(disk.modality, disk.excitation, disk.pinhole),
             std::tuple(Modality::SpinningDisk, 488, 50.0 / 20));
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
