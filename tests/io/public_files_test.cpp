#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "tests/io/tiff_files.h"
#include "tests/support/shared_files.h"

using namespace limpid;
using namespace limpid::test;

namespace {

/// The format that the refusal must name; empty for a file that must open.
std::string unreadFormatOf(const std::string& path) {
  const std::map<std::string, std::string> formats{{".dv", "DeltaVision"},
                                                   {".mrc", "MRC"},
                                                   {".stk", "MetaMorph STK"},
                                                   {"NDTiff", "Micro-Manager NDTiff"},
                                                   {"multifile", "multi-file OME-TIFF"}};
  for (const auto& [part, format] : formats) {
    if (path.find(part) != std::string::npos) {
      return format;
    }
  }
  return {};
}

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

  void matchesTheManifestOrIsRefusedByName_data() {
    QTest::addColumn<std::size_t>("index");
    for (std::size_t index = 0; index < files_.size(); ++index) {
      QTest::newRow(files_[index].at("path").get<std::string>().c_str()) << index;
    }
  }

  void matchesTheManifestOrIsRefusedByName() {
    QFETCH(std::size_t, index);
    const nlohmann::json& file = files_[index];
    const std::string path = file.at("path");
    if (const std::string format = unreadFormatOf(path); !format.empty()) {
      VERIFY_CONTAINS(errorOfOpening(data_ / path), format);
      VERIFY_CONTAINS(errorOfOpening(data_ / path), "To convert it");
      return;
    }
    const auto source = openStack(data_ / path);
    const StackInfo& info = source->info();
    const nlohmann::json shape{info.timePoints, info.channels, info.extent.z, info.extent.y,
                               info.extent.x};
    QCOMPARE(shape.dump(), file.at("shape_tczyx").dump());
    QCOMPARE(std::string(sampleTypeName(info.type)), file.at("dtype").get<std::string>());
    const double checksum = file.at("checksum");
    QCOMPARE_LE(std::abs(checksumOf(*source) - checksum),
                info.type == SampleType::Float32 ? 1e-9 * std::abs(checksum) : 0);
    QCOMPARE(info.provenance, "");

    // MetaSeries keeps its calibration in XML of its own, which is not read.
    const bool calibrated = !file.at("voxel_um").is_null() && !path.ends_with("metaseries.tif");
    for (const int axis : kAxes) {
      const nlohmann::json size =
          calibrated ? file.at("voxel_um").at(std::string(1, "xyz"[axis])) : nullptr;
      QCOMPARE(info.voxelSize[axis].has_value(), !size.is_null());
      QVERIFY(size.is_null() || std::abs(*info.voxelSize[axis] / size.get<double>() - 1) < 1e-7);
    }
  }
};

QTEST_APPLESS_MAIN(PublicFilesTest)
#include "public_files_test.moc"
