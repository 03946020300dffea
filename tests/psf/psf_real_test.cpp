#include <QTest>
#include <cmath>

#include "core/io/stack_file.h"
#include "core/psf/distil.h"
#include "core/psf/figures.h"
#include "core/psf/model.h"
#include "tests/psf/psfs.h"
#include "tests/support/shared_files.h"
#include "tests/support/volumes.h"

using namespace limpid;
using namespace limpid::test;

namespace {

Volume load(const char* name) {
  const auto source = openStack(sharedFolder() / "data/stacks" / name);
  return readVolume(*source, {}, wholeBox(source->info().extent));
}

}  // namespace

class PsfRealTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    if (!std::filesystem::exists(sharedFolder() / "data/stacks")) {
      QSKIP("The public microscope files are absent.");
    }
  }

  void modelsAreOnlyCentred() {
    for (const char* name :
         {"widefield-bead/kernel.tif", "synthetic-bars/kernel.tif", "lattice-zeiss-lls7/psf.tif"}) {
      const PreparedPsf prepared = prepare(load(name));
      QCOMPARE(prepared.notes.size(), 1);
      QVERIFY(mentions(prepared, "Centred"));
      QVERIFY(!warnsOf(normalisePsf(load(name)), "pedestal"));
      QVERIFY(prepare(prepared.kernel).notes.empty());
    }
  }

  void aLatticeBeadLosesItsOffsetAndEmptyField() {
    const PreparedPsf prepared = prepare(load("lattice-psf-pycudadecon/psf.tif"));
    QVERIFY(mentions(prepared, "background of 14") && !warns(prepared));
    const Index3 extent = prepared.kernel.extent();
    QVERIFY(extent.x < 50 && extent.y < 50);
    QCOMPARE_GT((prepared.kernel[{extent.x / 2, extent.y / 2, extent.z / 2}]),
                0.95 * maximum(prepared.kernel));
  }

  // Defocus spreads a widefield bead's light without losing any.
  void aWidefieldBeadKeepsEqualLightInEachPlane() {
    const PreparedPsf prepared =
        prepare(load("widefield-psf-na085/psf_wl520nm_z300nm_x130nm_na0.85_n1.0.tif"));
    QVERIFY(mentions(prepared, "background of 24") && !warns(prepared));
    const Index3 extent = prepared.kernel.extent();
    QVERIFY(extent.x < 128 && extent.y < 128);
    for (std::int64_t z = extent.z / 2 - 11; z <= extent.z / 2 + 11; ++z) {
      QCOMPARE_LT(std::abs(25 * sum(crop(prepared.kernel, sliceOf(wholeBox(extent), 2, z))) - 1),
                  0.15);
    }
  }

  void zeroFillLeavesALatticeBeadAsItIs() {
    const Volume bead = toFloat(load("lattice-psf-pycudadecon/psf.tif"));
    const Volume expected = prepare(bead).kernel;
    for (const auto isFill :
         {+[](Index3 at) { return at.z >= 59; }, +[](Index3 at) { return at.y < 7; },
          +[](Index3 at) { return std::abs(at.x - 34 - at.z) > 64; }}) {
      const Volume filled =
          changed(bead, [&](Index3 at, double value) { return isFill(at) ? 0 : value; });
      QCOMPARE_LT(kernelError(prepare(filled).kernel, expected), 0.03);
    }
  }

  void aPartlySubtractedOffsetIsRemoved() {
    const Volume bead =
        toFloat(load("widefield-psf-na085/psf_wl520nm_z300nm_x130nm_na0.85_n1.0.tif"));
    const Volume expected = prepare(bead).kernel;
    for (const double counts : {200, 220, 230, 236, 242}) {
      const Volume rest =
          changed(bead, [&](Index3, double value) { return std::max(value - counts, 0.0); });
      QCOMPARE_LT(kernelError(prepare(rest).kernel, expected), 0.05);
    }
  }

  void aStackGivenAsThePsfIsPointedOut() {
    QVERIFY(warnsOf(prepare(load("synthetic-bars/data.tif")), "swapped"));
  }

  void aFieldOfBeadsIsPointedOut() {
    QVERIFY(warnsOf(prepare(load("confocal-grid-and-beads/Bead_Image1_crop.tif")),
                    "more than one bead"));
  }

  void fourConfocalBeadsAreAllUsed() {
    const PreparedPsf psf = distilPsf(load("confocal-grid-and-beads/Bead_Image1_crop.tif"), {});
    QVERIFY(mentions(psf, "Used 4 of 4"));
    // The brightest bead alone is 7 to 8 voxels wide at half its height, and 4 to 5 planes deep.
    const Widths widths = measureFigures(psf.kernel).voxels;
    QVERIFY(widths.x > 7 && widths.x < 8 && widths.z > 4 && widths.z < 5);
  }

  void theModelResemblesAMeasuredWidefieldBead() {
    const Volume bead =
        prepare(load("widefield-psf-na085/psf_wl520nm_z300nm_x130nm_na0.85_n1.0.tif")).kernel;
    const Volume model =
        generatePsf({Modality::Widefield, Diffraction::Vectorial, 0.85, 1, 1, 0, 520},
                    {{0.13, 0.13, 0.3}, bead.extent()});
    for (const int axis : kAxes) {
      const double wider = *measureFigures(bead).voxels[axis] / *measureFigures(model).voxels[axis];
      QVERIFY(wider > 1 && wider < 1.4);
    }
  }
};

QTEST_APPLESS_MAIN(PsfRealTest)
#include "psf_real_test.moc"
