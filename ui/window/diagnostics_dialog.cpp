#include "ui/window/diagnostics_dialog.h"

#include <QClipboard>
#include <QDialog>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QLabel>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QVBoxLayout>

#include "core/diagnostics/self_test.h"
#include "ui/model/text.h"
#include "ui/widgets/section.h"
#include "ui/work/worker.h"

namespace limpid::ui {
namespace {

std::string describeOpenGl() {
  QOffscreenSurface surface;
  surface.create();
  QOpenGLContext context;
  if (!context.create() || !context.makeCurrent(&surface)) {
    return "none";
  }
  const auto ask = [&](GLenum what) {
    const GLubyte* text = context.functions()->glGetString(what);
    return std::string(text != nullptr ? reinterpret_cast<const char*>(text) : "unknown");
  };
  return ask(GL_VERSION) + ", on " + ask(GL_RENDERER);
}

class DiagnosticsDialog : public QDialog {
 public:
  DiagnosticsDialog(QWidget& window, const std::function<Diagnosis()>& look) : QDialog(&window) {
    setObjectName("diagnostics");
    setWindowTitle(QObject::tr("Diagnostics"));
    setAttribute(Qt::WA_DeleteOnClose);
    layOut();
    connect(&worker_, &Worker::failed, this, [this](const QString& message) {
      status_->setText(message);
      selfTest_->setEnabled(true);
    });
    begin(QObject::tr("Looking for GPUs..."));
    worker_.start([this, look, openGl = describeOpenGl()](const Worker::Task& task) {
      Diagnosis diagnosis = look();
      diagnosis.versions.emplace_back("Qt", qVersion());
      diagnosis.versions.emplace_back("OpenGL", openGl);
      task.send([this, devices = diagnosis.devices, text = toText(diagnosis)] {
        devices_ = devices;
        findings_ = toQt(text);
        finish(devices.whyNoGpu.empty()
                   ? QObject::tr("The self-test checks the GPU's results against the CPU's.")
                   : QObject::tr("No GPU can be used, so Limpid works on the CPU."));
      });
    });
  }

 private:
  void layOut() {
    status_->setObjectName("diagnostics-status");
    text_->setObjectName("diagnostics-text");
    text_->setReadOnly(true);
    text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    text_->document()->setDocumentMargin(8);
    selfTest_->setObjectName("self-test");
    auto* copy = new QPushButton(QObject::tr("Copy for a Bug Report"));
    copy->setObjectName("copy-diagnostics");
    auto* close = new QPushButton(QObject::tr("Close"));
    connect(selfTest_, &QPushButton::clicked, this, [this] { test(); });
    connect(copy, &QPushButton::clicked, this,
            [this] { QGuiApplication::clipboard()->setText(text_->toPlainText()); });
    connect(close, &QPushButton::clicked, this, &QDialog::close);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(status_);
    layout->addWidget(text_, 1);
    layout->addWidget(row({selfTest_, copy, nullptr, close}));
    resize(760, 480);
  }

  void test() {
    begin(QObject::tr("Testing..."));
    worker_.start([this, backends = devices_.backends](const Worker::Task& task) {
      task.send([this, result = runSelfTest(backends, task.stop())] {
        finish(toQt(result.summary()), toQt('\n' + toText(result) + result.summary()));
      });
    });
  }

  void begin(const QString& status) {
    status_->setText(status);
    text_->setPlainText(findings_);
    selfTest_->setEnabled(false);
  }

  void finish(const QString& status, const QString& checks = {}) {
    status_->setText(status);
    text_->setPlainText(findings_ + checks);
    selfTest_->setEnabled(true);
  }

  QLabel* status_ = wrappingLabel({}, "heading");
  QPlainTextEdit* text_ = new QPlainTextEdit;
  QPushButton* selfTest_ = new QPushButton(QObject::tr("Test the GPU"));
  Devices devices_;
  QString findings_;
  Worker worker_;
};

}  // namespace

void showDiagnostics(QWidget& window, const std::function<Diagnosis()>& look) {
  (new DiagnosticsDialog(window, look))->show();
}

}  // namespace limpid::ui
