// Help > Diagnostics, in the real window.

#include <QClipboard>
#include <QDialog>
#include <QLabel>
#include <QPushButton>
#include <QTest>

#include "tests/diagnostics/faulty_gpu.h"
#include "tests/support/files.h"
#include "tests/ui/window_driver.h"
#include "ui/window/diagnostics_dialog.h"

using namespace limpid;
using namespace limpid::test;

class DiagnosticsWindowTest : public QObject {
  Q_OBJECT

  std::optional<WindowDriver> user_;

  bool waitForDialog() {
    return waitUntil([&] { return user_->find<QPushButton>("self-test")->isEnabled(); });
  }

  std::string copiedText() {
    user_->click("copy-diagnostics");
    return QGuiApplication::clipboard()->text().toStdString();
  }

  void showWith(std::optional<Fault> fault) {
    ui::showDiagnostics(user_->window(), [fault] {
      return fault ? Diagnosis{{{std::make_shared<FaultyGpu>(*fault), makeCpuBackend()}}}
                   : Diagnosis{{{makeCpuBackend()}, "No driver."}, {"Install <one>."}};
    });
    QVERIFY(waitForDialog());
  }

 public:
  static void initMain() { prepareForWindows(); }

 private slots:
  void init() { user_.emplace(ui::WindowOptions{.device = "cpu"}); }
  void cleanup() { user_.reset(); }

  void theMenuGivesTheVersionsToCopy() {
    user_->trigger("diagnostics");
    QVERIFY(waitForDialog());
    const std::string text = copiedText();
    for (const char* part : {"cpu     CPU", "Limpid: ", "NVIDIA driver: ", "Qt: 6", ", on "}) {
      VERIFY_CONTAINS(text, part);
    }
  }

  void theButtonGivesTheVerdict_data() {
    QTest::addColumn<std::optional<Fault>>("fault");
    QTest::addColumn<QString>("verdict");
    QTest::addColumn<QString>("detail");
    QTest::addRow("no GPU") << std::optional<Fault>() << "Nothing was tested" << "Install <one>.";
    QTest::addRow("sound") << std::optional(Fault::None) << "passed" << "differs by 0.0";
    QTest::addRow("faulty") << std::optional(Fault::FusedBlur) << "FAILED" << "FAILED  differs by";
  }

  void theButtonGivesTheVerdict() {
    QFETCH(const std::optional<Fault>, fault);
    QFETCH(const QString, verdict);
    QFETCH(const QString, detail);
    showWith(fault);
    user_->click("self-test");
    QVERIFY(waitForDialog());
    VERIFY_CONTAINS(user_->find<QLabel>("diagnostics-status")->text().toStdString(),
                    verdict.toStdString());
    VERIFY_CONTAINS(copiedText(), detail.toStdString());
  }

  void itCanBeClosedInTheMiddleOfATest() {
    showWith(Fault::None);
    user_->click("self-test");
    user_->find<QDialog>("diagnostics")->close();
    QVERIFY(waitUntil([&] { return !user_->window().findChild<QDialog*>("diagnostics"); }));
  }
};

QTEST_MAIN(DiagnosticsWindowTest)
#include "diagnostics_window_test.moc"
