// What the panes of the real window draw, read back from their pixels, and what the mouse does.

#include <QLabel>
#include <QTest>

#include "core/image/stack.h"
#include "tests/support/volumes.h"
#include "tests/ui/window_driver.h"
#include "ui/view/canvas.h"
#include "ui/view/slice_pane.h"
#include "ui/widgets/plot.h"

using namespace limpid;
using namespace limpid::test;
using namespace limpid::ui;

namespace {

constexpr Index3 kExtent{8, 6, 5};

/// Every voxel has a grey of its own, and none is black.
double greyOf(Index3 at) {
  return 10 + linearIndex(at, kExtent);
}

QImage pixelsOf(const Pane& pane) {
  return pane.canvas()->grab().toImage();
}

/// The smallest rectangle around the pixels that `counts`.
QRect boundsOf(const QImage& image, const std::function<bool(QColor)>& counts) {
  QRect bounds;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      if (counts(image.pixelColor(x, y))) {
        bounds |= QRect(x, y, 1, 1);
      }
    }
  }
  return bounds;
}

QPoint pixelOf(const SlicePane& pane, Index3 voxel) {
  return pane.sliceGeometry().toPixel(centreOf(voxel)).toPoint();
}

void drag(QWidget* pane, QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton,
          Qt::KeyboardModifiers modifiers = {}) {
  QTest::mousePress(pane, button, modifiers, from);
  QTest::mouseMove(pane, to);
  QTest::mouseRelease(pane, button, modifiers, to);
}

void turnWheel(QWidget* pane, QPoint at, int angle, Qt::KeyboardModifiers modifiers = {}) {
  QWheelEvent event(at, pane->mapToGlobal(at), {}, {0, angle}, {}, modifiers, Qt::NoScrollPhase,
                    false);
  QCoreApplication::sendEvent(pane, &event);
}

}  // namespace

class PanesTest : public QObject {
  Q_OBJECT

  Folder folder_;
  std::optional<WindowDriver> user_;

  Session& session() { return user_->session(); }
  SlicePane* pane(const char* name) { return static_cast<SlicePane*>(user_->find<QWidget>(name)); }

  QColor colourAt(const char* name, Index3 voxel) {
    user_->settle();
    const QImage image = pixelsOf(*pane(name));
    return image.pixelColor(pixelOf(*pane(name), voxel) * image.devicePixelRatio());
  }

  bool greyIs(const char* name, Index3 voxel, double expected) {
    const int grey = colourAt(name, voxel).green();
    return QTest::qVerify(std::abs(grey - expected) <= 0.5, "grey",
                          qPrintable(QString("%1 for %2").arg(grey).arg(expected)), __FILE__,
                          __LINE__);
  }

  /// With a PSF of one voxel, the result is the raw data less the background.
  bool previewWithBackground(double background) {
    session().recipe.replace({.psfs = {folder_ / "point.tif"},
                              .psfAsIs = true,
                              .iterations = 30,
                              .backgrounds = {background}});
    session().contrast.setLimits(Side::Result, 0, {0, 255});
    return user_->waitForPreview();
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void initTestCase() {
    Volume greys = makeVolume(kExtent, greyOf);
    greys.setVoxelSize({0.1, 0.1, 0.2});
    folder_.write("greys.tif", std::move(greys));
    folder_.write("point.tif", makeVolume({1, 1, 1}, [](Index3) { return 1; }));
    user_.emplace(WindowOptions{"cpu", pathToQt(folder_ / "settings.json")});
  }

  void init() {
    session().recipe.replace({});
    session().comparison.setMode(ViewMode::Result);
    session().open({.stack = folder_ / "greys.tif"});
    QVERIFY(waitUntil([&] { return !session().opening() && session().raw.ready(); }));
    session().contrast.setLimits(Side::Raw, 0, {0, 255});
    user_->settle();
  }

  void cleanupTestCase() { user_.reset(); }

  void slicesShowTheRightVoxelsTheRightWayUp_data() {
    QTest::addColumn<QByteArray>("name");
    QTest::addColumn<int>("across");
    QTest::addColumn<int>("down");
    QTest::addColumn<double>("proportion");
    QTest::newRow("XY") << QByteArray("XY") << 0 << 1 << 0.8 / 0.6;
    QTest::newRow("XZ") << QByteArray("XZ") << 0 << 2 << 0.8 / 1.0;
    QTest::newRow("YZ") << QByteArray("YZ") << 2 << 1 << 1.0 / 0.6;
  }

  void slicesShowTheRightVoxelsTheRightWayUp() {
    QFETCH(QByteArray, name);
    QFETCH(int, across);
    QFETCH(int, down);
    QFETCH(double, proportion);
    Index3 at{6, 1, 3};
    session().position.setCrosshair(at);
    user_->settle();
    const QImage image = pixelsOf(*pane(name));
    const QRectF drawn = boundsOf(image, [](QColor c) { return c.red() == c.blue(); });
    QCOMPARE_LT(std::abs(drawn.width() / drawn.height() / proportion - 1), 0.02);
    for (at[down] = 0; at[down] < kExtent[down]; ++at[down]) {
      for (at[across] = 0; at[across] < kExtent[across]; ++at[across]) {
        // Near two corners of the voxel, where smoothing would mix in its neighbours.
        for (const double part : {0.15, 0.85}) {
          const QPointF offset((at[across] + part) * drawn.width() / kExtent[across],
                               (at[down] + part) * drawn.height() / kExtent[down]);
          QCOMPARE(image.pixelColor((drawn.topLeft() + offset).toPoint()).red(), greyOf(at));
        }
      }
    }
  }

  void clicksKeysAndWheelMoveTheCrosshair() {
    QTest::mouseClick(pane("XY"), Qt::LeftButton, {}, pixelOf(*pane("XY"), {1, 4, 0}));
    QTest::mouseClick(pane("YZ"), Qt::LeftButton, {}, pixelOf(*pane("YZ"), {0, 4, 1}));
    QVERIFY((session().position.crosshair() == Index3{1, 4, 1}));
    user_->settle();
    QCOMPARE(user_->find<QLabel>("readout")->text().simplified(),
             "x 0.10 µm y 0.40 µm z 0.20 µm raw 91");
    for (int third = 0; third < 4; ++third) {
      turnWheel(pane("XY"), {5, 5}, -45);
    }
    user_->press(Qt::Key_Right);
    user_->press(Qt::Key_Greater);
    user_->press(Qt::Key_Comma);
    user_->press(Qt::Key_Up, Qt::ShiftModifier);
    QVERIFY((session().position.crosshair() == Index3{1, 3, 3}));
    QVERIFY(greyIs("XY", {5, 0, 3}, greyOf({5, 0, 3})));
  }

  void zoomAndPanAreLinked() {
    const SliceGeometry fitted = pane("XZ")->sliceGeometry();
    const QPoint pointer = pixelOf(*pane("XY"), {2, 2, 2});
    turnWheel(pane("XY"), pointer, 240, Qt::ControlModifier);
    QCOMPARE_LE((pixelOf(*pane("XY"), {2, 2, 2}) - pointer).manhattanLength(), 2);
    QCOMPARE_GT(pane("XZ")->sliceGeometry().scale.x, 1.5 * fitted.scale.x);
    const int before = pixelOf(*pane("XZ"), {2, 2, 2}).x();
    drag(pane("XY"), pointer, pointer + QPoint(30, 0), Qt::MiddleButton);
    QTest::keyPress(pane("XY"), Qt::Key_Space);
    drag(pane("XY"), pointer, pointer + QPoint(12, 0));
    QTest::keyRelease(pane("XY"), Qt::Key_Space);
    QCOMPARE_LE(std::abs(pixelOf(*pane("XZ"), {2, 2, 2}).x() - before - 42), 1);
    QVERIFY(greyIs("XY", {2, 2, 2}, greyOf({2, 2, 2})));
    user_->press(Qt::Key_F);
    QVERIFY(pane("XZ")->sliceGeometry() == fitted);
  }

  void previewAppearsInItsBoxWhichCanBeDragged() {
    session().box.setBox({{1, 1, 1}, {3, 3, 3}});
    QVERIFY(previewWithBackground(9));
    QVERIFY(greyIs("XY", {3, 2, 2}, greyOf({3, 2, 2}) - 9));
    QVERIFY(greyIs("XY", {4, 2, 2}, greyOf({4, 2, 2})));
    const QPoint voxel = pixelOf(*pane("XY"), {1, 1, 0}) - pixelOf(*pane("XY"), {});
    const QRect box = pane("XY")->marks().box->toRect();
    const QPoint edge(box.center().x(), box.top() + 3);
    drag(pane("XY"), edge, edge + QPoint(3 * voxel.x(), 0));
    user_->settle();
    const QPoint corner = pane("XY")->marks().box->bottomRight().toPoint();
    drag(pane("XY"), corner, corner + voxel / 2);
    QVERIFY((session().box.box() == Box{{4, 1, 1}, {4, 4, 3}}));
    QVERIFY(user_->waitForPreview());
    QVERIFY(greyIs("XZ", {7, 3, 3}, greyOf({7, 3, 3}) - 9));
  }

  void comparisonsShowEachSideWhereItBelongs() {
    const Index3 left{1, 2, 2};
    const Index3 right{6, 2, 2};
    QVERIFY(previewWithBackground(9));
    QTest::keyPress(pane("XY"), Qt::Key_R);
    QVERIFY(greyIs("XY", right, greyOf(right)));
    QTest::keyRelease(pane("XY"), Qt::Key_R);
    user_->press(Qt::Key_3);
    QVERIFY(greyIs("XY", left, greyOf(left)) && greyIs("XY", right, greyOf(right) - 9));

    user_->press(Qt::Key_P);
    QVERIFY(previewWithBackground(4));
    user_->press(Qt::Key_6);
    QVERIFY(greyIs("XY", left, greyOf(left) - 9) && greyIs("XY", right, greyOf(right) - 4));
    const QPoint wipe(static_cast<int>(*pane("XY")->marks().wipe), pane("XY")->height() / 2);
    drag(pane("XY"), wipe, {0, wipe.y()});
    QVERIFY(greyIs("XY", left, greyOf(left) - 4));

    user_->press(Qt::Key_G, Qt::ControlModifier);
    QVERIFY(greyIs("XY reference", right, greyOf(right) - 9) &&
            greyIs("XY", right, greyOf(right) - 4));
    QCOMPARE_LT(pane("XY reference")->x(), pane("XY")->x());
  }

  void stalePictureIsMarked() {
    QVERIFY(previewWithBackground(9));
    QVERIFY(!pane("XY")->marks().caption.doubtful);
    user_->click("live");
    user_->type("background", "2");
    user_->settle();
    const Caption caption = pane("XY")->marks().caption;
    user_->click("live");
    QVERIFY(caption.doubtful && caption.text.contains("out of date"));
  }

  void profileFollowsTheDrawnLine() {
    user_->press(Qt::Key_K, Qt::ControlModifier);
    drag(pane("XZ"), pixelOf(*pane("XZ"), {1, 0, 0}), pixelOf(*pane("XZ"), {5, 0, 4}));
    user_->settle();
    const QPolygonF points =
        static_cast<Plot*>(user_->find<QWidget>("profile"))->chart().curves.at(0).points;
    QCOMPARE(points.size(), 7);
    QCOMPARE(points[3].y(), greyOf({3, 3, 2}));
    QCOMPARE_LT(std::abs(points.last().x() - std::hypot(0.4, 0.8)), 1e-5);
  }

  void compositeAddsColoursAndProjectsThem() {
    // Channel 1 lights the top left of the stack, and channel 2 its right half.
    const Index3 extent{20, 20, 4};
    session().open(
        {.stack = folder_.write("two.tif", {.extent = extent, .channels = 2}, [&](Frame f) {
          return makeVolume(
              extent, [&](Index3 at) { return f.channel == 0 ? at.x < 12 && at.y < 6 : at.x > 9; });
        })});
    QVERIFY(waitUntil([&] { return !session().opening() && session().raw.ready(); }));
    QCOMPARE(colourAt("XY", {2, 2, 2}), QColor(Qt::green));
    QCOMPARE(colourAt("XY", {11, 2, 2}), QColor(Qt::white));
    QCOMPARE(colourAt("XY", {15, 15, 2}), QColor(Qt::magenta));

    auto* projection = static_cast<Pane*>(user_->find<QWidget>("3D"));
    const auto centreOfHue = [&](bool green) {
      return boundsOf(pixelsOf(*projection),
                      [&](QColor c) {
                        return (green ? c.green() - c.red() : c.red() - c.green()) > 100;
                      })
          .center();
    };
    QVERIFY(waitUntil([&] { return centreOfHue(true).x() > 0; }));
    QVERIFY(centreOfHue(true).x() < centreOfHue(false).x() &&
            centreOfHue(true).y() < centreOfHue(false).y());
    drag(projection, {0, 50}, {300, 50});
    QCOMPARE_GT(centreOfHue(true).x(), centreOfHue(false).x());
  }

  void projectionShowsVoxelsBrighterThanAnyBefore() {
    QWidget holder;
    ProjectionCanvas canvas(&holder);
    canvas.widget()->resize(100, 100);
    holder.show();
    for (const int grey : {60, 220}) {
      const auto voxels = std::make_shared<Volume>(
          makeVolume(kExtent, [&](Index3 at) { return at == Index3{0, 0, 0} ? 20 : grey; }));
      canvas.setLayers({{{summarisedPatch({}, {}, voxels, {})}, {}, {{0, 256}}}}, {1, 1, 1});
      canvas.draw({0, 0});
      const QImage image = canvas.widget()->grab().toImage();
      QCOMPARE_LT(std::abs(image.pixelColor(image.rect().center()).red() - grey), 5);
    }
  }
};

QTEST_MAIN(PanesTest)
#include "panes_test.moc"
