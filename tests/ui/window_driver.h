#pragma once

#include <QMessageBox>

#include "tests/ui/fixtures.h"
#include "ui/window/main_window.h"

namespace limpid::test {

/// Must come before the QApplication is made.
void prepareForWindows();

/// The real window at 1366 x 768, worked as a user would.
class WindowDriver {
 public:
  explicit WindowDriver(const ui::WindowOptions& options);

  ui::MainWindow& window() { return window_; }
  ui::Session& session() { return window_.session(); }

  /// Throws if there is no such widget.
  template <class Widget>
  Widget* find(const QString& name) const {
    if (auto* widget = window_.findChild<Widget*>(name)) {
      return widget;
    }
    throw std::logic_error("The window has no " + name.toStdString());
  }

  /// Lets the widgets catch up with the models.
  void settle();

  void trigger(const QString& action);
  void click(const QString& button);
  void type(const QString& field, const QString& text) const;
  /// As a user does, so that the box says it was activated.
  void choose(const QString& box, const QString& option);
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  void drop(const std::filesystem::path& file, const QWidget& target);

  /// Each answers the dialog that is open, and is false if there is none.
  [[nodiscard]] bool chooseFile(const std::filesystem::path& file);
  [[nodiscard]] bool answer(QMessageBox::StandardButton button);

  [[nodiscard]] bool open(const ui::OpenRequest& request);
  /// With iterations given, so that Auto does not start.
  [[nodiscard]] bool openAndPreview(const std::filesystem::path& stack,
                                    const std::filesystem::path& psf);
  [[nodiscard]] bool waitForPreview();
  [[nodiscard]] bool waitForJob();

  /// Empty while the banner is hidden.
  QString bannerText() const;

 private:
  template <class Dialog>
  Dialog* openDialog() const;

  ui::MainWindow window_;
};

}  // namespace limpid::test
