#include <QTest>
#include <cmath>
#include <random>

#include "core/psf/distil.h"
#include "core/psf/light.h"
#include "core/psf/model.h"
#include "core/psf/radial.h"
#include "tests/psf/psfs.h"
#include "tests/support/files.h"
#include "tests/support/volumes.h"

using namespace limpid;
using namespace limpid::test;

namespace {

constexpr Vector3 kVoxel{0.06, 0.06, 0.15};
constexpr std::int64_t kFiner = 3;

struct PlacedBead {
  Index3 at;  ///< In thirds of a voxel.
  double peak = 2000;
};

/// Beads through a microscope, on a grid three times finer than the camera's.
class Slide {
 public:
  Slide(Modality modality, Index3 psfExtent, double diameter)
      : optics_{modality, Diffraction::Vectorial, 1.2, 1.333, 1.4, 4, 520, 488},
        psfExtent_(psfExtent) {
    const Vector3 step{kVoxel.x / kFiner, kVoxel.y / kFiner, kVoxel.z / kFiner};
    const Volume point = generatePsf(
        optics_, {step, Index3{kFiner * psfExtent.x, kFiner * psfExtent.y, kFiner * psfExtent.z}});
    image_ = changed(point, [](Index3, double) { return 0; });
    // The sphere, and the camera's pixel.
    forEachIndex({13, 13, 5}, [&](Index3 corner) {
      const Index3 offset = corner - Index3{6, 6, 2};
      float weight = 0;
      forEachIndex({3, 3, 5}, [&](Index3 part) {
        weight += std::hypot((offset.x + part.x - 1) * step.x, (offset.y + part.y - 1) * step.y,
                             (offset.z + (part.z - 2) / 5.0) * step.z) <= diameter / 2;
      });
      // Rows wrap around, where the PSF is dark.
      const std::int64_t margin = linearIndex({6, 6, 2}, point.extent());
      if (weight > 0) {
        addScaled(image_.voxels().subspan(margin, point.voxels().size() - 2 * margin), weight,
                  point.voxels().subspan(margin + linearIndex(offset, point.extent())));
      }
    });
  }

  /// With photon noise, read noise, an offset of 100 and 12 bits.
  Volume record(Index3 extent, const std::vector<PlacedBead>& beads) const {
    std::mt19937 random(3);
    const double top = maximum(image_);
    Volume field = makeVolume(extent, [&](Index3 at) {
      double photons = 1e-9;
      for (const PlacedBead& bead : beads) {
        const Index3 from = Index3{kFiner * at.x, kFiner * at.y, kFiner * at.z} - bead.at +
                            middleOf(image_.extent());
        photons += wholeBox(image_.extent()).contains(from) ? image_[from] * bead.peak / top : 0;
      }
      const double counts =
          std::poisson_distribution(photons)(random) + std::normal_distribution(100.0, 2.0)(random);
      return std::min(std::round(counts), 4095.0);
    });
    field.setVoxelSize({kVoxel.x, kVoxel.y, kVoxel.z});
    return field;
  }

  /// Against the true PSF within the extent of `kernel`, once that is centred in the same way.
  double errorOf(const Volume& kernel) const {
    const Volume truth = prepare(generatePsf(optics_, {kVoxel, psfExtent_})).kernel;
    const double error =
        kernelError(kernel, crop(truth, boxAround(middleOf(truth.extent()),
                                                  middleOf(kernel.extent()), truth.extent())));
    qInfo("error %.3f in %s", error, formatExtent(kernel.extent()).c_str());
    return error;
  }

 private:
  Optics optics_;
  Index3 psfExtent_;
  Volume image_;
};

/// Nine beads `spacing` voxels apart, at every fraction of a voxel.
std::vector<PlacedBead> lattice(std::int64_t spacing, std::int64_t plane) {
  std::vector<PlacedBead> beads;
  forEachIndex({3, 3, 1}, [&](Index3 at) {
    const std::int64_t first = kFiner * spacing / 2;
    beads.push_back({{first + kFiner * spacing * at.x + at.y,
                      first + kFiner * spacing * at.y + at.x, kFiner * plane + at.x - 2 * at.y},
                     1500.0 + 300 * at.x + 100 * at.y});
  });
  return beads;
}

std::string verdictNear(const PreparedPsf& psf, Index3 fine) {
  const auto bead = std::ranges::find_if(psf.beads, [&](const Bead& each) {
    return boxOfReach(each.at, {3, 3, 3})
        .contains(Index3{fine.x / kFiner, fine.y / kFiner, fine.z / kFiner});
  });
  return std::string(bead == psf.beads.end() ? "not found" : nameOf(bead->verdict));
}

}  // namespace

class PsfBeadsTest : public QObject {
  Q_OBJECT

  const Slide confocal_{Modality::Confocal, {31, 31, 25}, 0.1};

 private slots:
  void confocalBeadsGiveBackTheirPsf() {
    const PreparedPsf psf = distilPsf(confocal_.record({108, 108, 36}, lattice(36, 18)), {0.1});
    VERIFY_CONTAINS(psf.notes.front().text, "Used 9 of 9");
    QVERIFY(!warns(psf));
    QCOMPARE_LT(confocal_.errorOf(psf.kernel), 0.05);
  }

  void widefieldBeadsGiveBackTheirPsf() {
    const Slide slide(Modality::Widefield, {81, 81, 33}, 0.1);
    const PreparedPsf psf = distilPsf(slide.record({192, 192, 30}, lattice(64, 15)), {0.1});
    VERIFY_CONTAINS(psf.notes.front().text, "Used 9 of 9");
    QCOMPARE_LT(slide.errorOf(psf.kernel), 0.05);
  }

  void theSizeOfLargeBeadsIsRemoved() {
    const Slide slide(Modality::Confocal, {31, 31, 25}, 0.175);
    const Volume field = slide.record({108, 108, 36}, lattice(36, 18));
    QCOMPARE_GT(slide.errorOf(distilPsf(field, {}).kernel), 0.1);
    QCOMPARE_LT(slide.errorOf(distilPsf(field, {0.175}).kernel), 0.05);
    VERIFY_CONTAINS(errorOf([&] { distilPsf(field, {1.75}); }), "cannot be 1.75");
  }

  void eachBadBeadIsLeftOutForItsOwnReason() {
    std::vector<PlacedBead> beads = lattice(36, 18);
    const std::vector<std::pair<PlacedBead, const char*>> bad{
        {{{380, 54, 54}, 9000}, "saturated"}, {{{380, 160, 54}}, "crowded"},
        {{{404, 166, 54}}, "crowded"},        {{{380, 270, 5}}, "edge"},
        {{{490, 54, 54}, 150}, "faint"},      {{{490, 160, 54}}, "wide"},
        {{{490, 270, 54}}, "unlike"}};
    for (const auto& [bead, verdict] : bad) {
      beads.push_back(bead);
    }
    beads.push_back({{499, 160, 54}});       // Too near to be seen as two.
    beads.push_back({{490, 270, 75}, 800});  // Straight below another.
    Volume field = confocal_.record({182, 108, 36}, beads);
    field[{30, 35, 18}] = 3000;
    const PreparedPsf psf = distilPsf(field, {0.1});
    for (const auto& [bead, verdict] : bad) {
      QCOMPARE(verdictNear(psf, bead.at), verdict);
    }
    VERIFY_CONTAINS(psf.notes.front().text, "Used 9 of 16");
    QVERIFY(mentions(psf, "hot pixels"));
    QCOMPARE_LT(confocal_.errorOf(psf.kernel), 0.05);
  }

  void aSinglePlaneOfBeadsGivesAPlane() {
    const Volume plane = confocal_.record({108, 108, 1}, lattice(36, 0));
    QCOMPARE(distilPsf(plane, {0.1}).kernel.extent().z, 1);
  }

  void fieldsWithoutAUsableBeadAreExplained() {
    const auto errorFor = [&](Index3 extent, const std::vector<PlacedBead>& beads) {
      return errorOf([&] { distilPsf(confocal_.record(extent, beads), {}); });
    };
    VERIFY_CONTAINS(errorFor({40, 40, 20}, {}), "No bead stands out");
    VERIFY_CONTAINS(errorFor({108, 108, 5}, lattice(36, 2)), "9 too near an edge");
  }
};

QTEST_APPLESS_MAIN(PsfBeadsTest)
#include "psf_beads_test.moc"
