#include "tests/ui/window_driver.h"

#include <QAction>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QPushButton>
#include <QTest>

#include "ui/view/canvas.h"

namespace limpid::test {

void prepareForWindows() {
  isolateSettings();
  ui::requestOpenGl();
  QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
}

WindowDriver::WindowDriver(const ui::WindowOptions& options) : window_(options) {
  window_.resize(1366, 768);
  window_.show();
  if (!QTest::qWaitForWindowExposed(&window_, 60000)) {
    throw std::runtime_error("The window did not appear.");
  }
}

void WindowDriver::settle() {
  // One round each for the session's announcement, layouts, drawing and painting.
  for (int round = 0; round < 5; ++round) {
    QTest::qWait(1);
  }
}

void WindowDriver::trigger(const QString& action) {
  settle();
  find<QAction>(action)->trigger();
}

void WindowDriver::click(const QString& button) {
  settle();
  QTest::mouseClick(find<QAbstractButton>(button), Qt::LeftButton, {}, {8, 8});
}

void WindowDriver::type(const QString& field, const QString& text) const {
  auto* edit = find<QLineEdit>(field);
  edit->selectAll();
  QTest::keyClicks(edit, text);
  QTest::keyClick(edit, Qt::Key_Return);
}

void WindowDriver::choose(const QString& box, const QString& option) {
  settle();
  auto* combo = find<QComboBox>(box);
  const int index = combo->findText(option);
  QVERIFY2(index >= 0, qPrintable(option));
  combo->setCurrentIndex(index);
  emit combo->activated(index);
  settle();
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  window_.activateWindow();
  QVERIFY(waitUntil([&] { return window_.isActiveWindow(); }));
  settle();
  QTest::keyClick(window_.windowHandle(), key, modifiers);
  settle();
}

void WindowDriver::drop(const std::filesystem::path& file, const QWidget& target) {
  QMimeData data;
  data.setUrls({QUrl::fromLocalFile(ui::pathToQt(file))});
  // Newer versions of Qt deprecate the only type that older ones take.
  using Point = std::conditional_t<(QT_VERSION < QT_VERSION_CHECK(6, 12, 0)), QPoint, QPointF>;
  const Point at = target.mapTo(&window_, target.rect().center());
  QDragEnterEvent enter(at, Qt::CopyAction, &data, Qt::LeftButton, {});
  QDropEvent release(at, Qt::CopyAction, &data, Qt::LeftButton, {});
  QCoreApplication::sendEvent(&window_, &enter);
  QCoreApplication::sendEvent(&window_, &release);
}

template <class Dialog>
Dialog* WindowDriver::openDialog() const {
  const auto dialogs = window_.findChildren<Dialog*>();
  const auto found = std::ranges::find_if(dialogs, &QWidget::isVisible);
  return found == dialogs.end() ? nullptr : *found;
}

bool WindowDriver::chooseFile(const std::filesystem::path& file) {
  auto* dialog = openDialog<QFileDialog>();
  if (dialog != nullptr) {
    dialog->setOption(QFileDialog::DontConfirmOverwrite);
    dialog->selectFile(ui::pathToQt(file));
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(ui::pathToQt(file));
    static_cast<QDialog*>(dialog)->accept();
  }
  return dialog != nullptr;
}

bool WindowDriver::answer(QMessageBox::StandardButton button) {
  const auto* box = openDialog<QMessageBox>();
  if (box != nullptr) {
    box->button(button)->click();
  }
  return box != nullptr;
}

bool WindowDriver::open(const ui::OpenRequest& request) {
  session().open(request);
  const bool opened =
      waitUntil([&] { return !session().opening() && !session().microscopes.busy(); });
  settle();
  return opened;
}

bool WindowDriver::openAndPreview(const std::filesystem::path& stack,
                                  const std::filesystem::path& psf) {
  session().recipe.edit([](Recipe& recipe) { recipe.iterations = iterationsOf(recipe); });
  session().open({.stack = stack, .psfs = {psf}});
  return waitForPreview();
}

bool WindowDriver::waitForPreview() {
  const bool done = waitUntil([&] { return previewIsDone(session()); });
  settle();
  return done;
}

bool WindowDriver::waitForJob() {
  const ui::ResultModel& result = session().result;
  const bool done = waitUntil([&] { return !result.busy() && !result.frames().progress(); });
  settle();
  return done;
}

QString WindowDriver::bannerText() const {
  const auto* label = find<QLabel>("banner-text");
  return label->isVisible() ? label->text() : QString();
}

}  // namespace limpid::test
