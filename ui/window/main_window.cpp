#include "ui/window/main_window.h"

#include <QCloseEvent>
#include <QGuiApplication>
#include <QLabel>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>
#include <QStyleHints>
#include <QVBoxLayout>
#include <algorithm>

#include "ui/view/ortho_view.h"
#include "ui/widgets/section.h"
#include "ui/window/banner.h"
#include "ui/window/bars.h"
#include "ui/window/help.h"
#include "ui/window/manual.h"
#include "ui/window/welcome.h"
#include "ui/window/workbench.h"

namespace limpid::ui {
namespace {

const QStringList kThemeNames{"system", "light", "dark"};

Theme themeIn(const Settings& settings) {
  return static_cast<Theme>(
      std::max<qsizetype>(kThemeNames.indexOf(settings.value("theme").toString()), 0));
}

/// Widgets that are made before the theme is applied keep the wrong font.
Settings loadAndApplyTheme(const QString& file) {
  Settings settings(file);
  applyTheme(themeIn(settings));
  return settings;
}

std::vector<std::filesystem::path> filesIn(const QMimeData& data) {
  std::vector<std::filesystem::path> files;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) {
      files.push_back(qtToPath(url.toLocalFile()));
    }
  }
  return files;
}

}  // namespace

MainWindow::MainWindow(const WindowOptions& options)
    : settings_(loadAndApplyTheme(options.settingsFile)),
      session_(options.device),
      files_(session_, settings_, *this),
      view_(new OrthoView(session_)),
      targets_{session_,
               files_,
               *view_,
               *this,
               [this] { return themeIn(settings_); },
               [this](Theme chosen) { setTheme(chosen); },
               [this](const QString& name) { workbench_->showTab(name); },
               [this](const QString& name) { workbench_->showControl(name); },
               [this] { showKeysAndMouse(actions_.menus(), *this); },
               [this] {
                 showManual(session_.hasStack() ? workbench_->manualPage() : "README.md", *this);
               }},
      actions_(commandTable(targets_), *menuBar()),
      banner_(new Banner) {
  session_.plan.setResultMemory(options.resultMemory);
  connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this,
          [this] { setTheme(themeIn(settings_)); });
  view_->setWheelZooms(settings_.value("wheel-zooms").toBool());
  setAcceptDrops(true);
  layOut();
  addRecentMenu();
  connectMessages();
  observe(session_, this, [this] {
    actions_.refresh();
    // Qt takes "[*]" for the place of the mark of unsaved work, unless it is doubled.
    const QString name = pathToQt(session_.stackPath().filename()).replace("[*]", "[*][*]");
    setWindowTitle(session_.hasStack() ? name + "[*] – Limpid" : "Limpid[*]");
    setWindowModified(session_.result.unsaved());
  });
}

// Widgets refer to the session, so they must go before it does.
MainWindow::~MainWindow() {
  qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void MainWindow::layOut() {
  const std::optional<StoredQueue> queue = storedQueue(settings_);
  if (queue) {
    session_.queue.restore(queue->batch, queue->microscope);
    queueStack_ = queue->stack;
  }
  connect(&session_.queue, &QueueModel::started, this, &MainWindow::rememberQueue);
  workbench_ = new Workbench(targets_, settings_, actions_);
  auto* pages = new QStackedWidget;
  pages->addWidget(welcomePage(
      actions_, settings_.recentFiles(),
      [this](const QString& path) { files_.open({.stack = qtToPath(path)}); },
      welcomeExtras(queue)));
  pages->addWidget(workbench_);
  connect(&session_, &Session::stackOpened, pages, [this, pages] {
    pages->setCurrentWidget(workbench_);
    view_->takeFocus();
  });
  setCentralWidget(new QWidget);
  auto* layout = new QVBoxLayout(centralWidget());
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(banner_);
  layout->addWidget(pages, 1);
  addToolBar(toolBar(session_, actions_));
  fillStatusBar(*statusBar(), session_, actions_);
  if (!restoreGeometry(settings_.bytes("geometry"))) {
    resize(QSize(1500, 920).boundedTo(screen()->availableSize()));
  }
  workbench_->restoreLayout(settings_);
}

QWidget* MainWindow::welcomeExtras(const std::optional<StoredQueue>& queue) {
  QLabel* loaded = plainLabel(tr("A recipe is loaded. It is used for the next stack."), "muted");
  loaded->setObjectName("recipe-loaded");
  QWidget* extras = stacked({loaded});
  observe(session_, loaded,
          [this, loaded] { loaded->setVisible(session_.recipe.asked() != Recipe()); });
  if (queue) {
    QPushButton* resume =
        linkButton(tr("Go on with the queue for “%1”")
                       .arg(pathToQt(queue->batch.inputs.front().filename()).replace('&', "&&")),
                   "resume-queue", tr("Opens the stack that it was set up on, with its recipe."));
    connect(resume, &QPushButton::clicked, this, [this, queue = *queue] {
      connect(
          &session_, &Session::stackOpened, this, [this] { workbench_->showTab("queue-panel"); },
          Qt::SingleShotConnection);
      files_.open(
          {.stack = queue.stack, .settings = queue.batch.recipe, .microscope = queue.microscope});
    });
    extras->layout()->addWidget(resume);
  }
  return extras;
}

void MainWindow::rememberQueue() {
  storeQueue({session_.queue.batch(), queueStack_, session_.queue.microscope()}, settings_);
  settings_.save();
}

// Qt also calls this when the widget with the focus is hidden or disabled. The next one may be a
// field, where a key that is meant for the panes would change a setting.
bool MainWindow::focusNextPrevChild(bool next) {
  const QWidget* last = focusWidget();
  if (last != nullptr && (!last->isVisible() || !last->isEnabled()) && view_->isVisible()) {
    view_->takeFocus();
    return true;
  }
  return QMainWindow::focusNextPrevChild(next);
}

void MainWindow::addRecentMenu() {
  auto* menu = new QMenu(tr("Open &Recent"), menuBar());
  QMenu* file = menuBar()->actions().front()->menu();
  file->insertMenu(actions_["open-sample"], menu);
  connect(file, &QMenu::aboutToShow, this, [this, menu] {
    menu->clear();
    for (const QString& path : settings_.recentFiles()) {
      menu->addAction(QString(path).replace('&', "&&"), this,
                      [this, path] { files_.open({.stack = qtToPath(path)}); });
    }
    menu->setEnabled(!menu->isEmpty());
  });
  connect(&session_, &Session::stackOpened, this, [this] {
    if (!session_.isReviewing() || session_.queue.batch().inputs.empty()) {
      queueStack_ = session_.stackPath();
    }
    if (session_.stackPath().parent_path() != sampleFolder()) {
      settings_.addRecentFile(pathToQt(session_.result.file().value_or(session_.stackPath())));
    }
  });
}

void MainWindow::connectMessages() {
  const auto report = [this](const QString& message) { statusBar()->showMessage(message, 4000); };
  connect(&files_, &FileCommands::reported, this, report);
  connect(&session_.result, &ResultModel::cancelled, this, [=] { report(tr("Cancelled")); });
  connect(&session_.result, &ResultModel::solved, this,
          [=](double seconds) { report(tr("Done in %1").arg(toQt(formatSeconds(seconds)))); });
  connect(&files_, &FileCommands::began, banner_, &QWidget::hide);
  connect(&files_, &FileCommands::failed, banner_, &Banner::showMessage);
  connect(&session_, &Model::failed, banner_, &Banner::showMessage);
  if (settings_.wasReset()) {
    banner_->showMessage(
        tr("The settings file was damaged, so Limpid's layout, theme and list of "
           "recent files have been reset."));
  }
}

void MainWindow::setTheme(Theme theme) {
  settings_.setValue("theme", kThemeNames[static_cast<int>(theme)]);
  applyTheme(theme);
  actions_.refreshIcons();
  emit session_.changed();
}

void MainWindow::askToStopQueue() {
  auto* box = new QMessageBox(QMessageBox::NoIcon, tr("Limpid"),
                              tr("The queue is still running. What it has finished is kept."),
                              QMessageBox::Close | QMessageBox::Cancel, this);
  box->button(QMessageBox::Close)->setText(tr("Stop and close"));
  box->setDefaultButton(QMessageBox::Cancel);
  box->setAttribute(Qt::WA_DeleteOnClose);
  connect(box, &QDialog::finished, this, [this](int answer) {
    if (answer == QMessageBox::Close) {
      session_.queue.stop();
      close();
    }
  });
  box->open();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (session_.queue.atStake()) {
    event->ignore();
    askToStopQueue();
    return;
  }
  if (!mayClose_ && files_.workAtStake()) {
    event->ignore();
    files_.afterAsking([this] {
      mayClose_ = true;
      close();
    });
    return;
  }
  session_.result.cancel();
  settings_.setBytes("geometry", saveGeometry());
  settings_.setValue("wheel-zooms", view_->wheelZooms());
  if (session_.hasStack()) {
    workbench_->saveLayout(settings_);
  }
  rememberQueue();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!filesIn(*event->mimeData()).empty()) {
    event->acceptProposedAction();
  }
}

void MainWindow::dropEvent(QDropEvent* event) {
  const auto files = filesIn(*event->mimeData());
  const auto isOn = [&](const char* name) {
    const auto* panel = findChild<QWidget*>(name);
    return panel->isVisible() &&
           panel->rect().contains(panel->mapFrom(this, event->position().toPoint()));
  };
  if (isOn("psf-panel")) {
    files_.usePsfs(files);
  } else if (isOn("queue-panel") && session_.queue.activity() != QueueModel::Activity::Idle) {
    banner_->showMessage(tr("Stop the queue before adding to it. What it has finished is kept."));
  } else if (isOn("queue-panel")) {
    session_.queue.add(files);
  } else if (files.size() != 1) {
    banner_->showMessage(
        tr("Drop one stack at a time, and then its PSF on the PSF panel. Several stacks go on the "
           "Queue tab."));
  } else if (files.front().extension() == ".json") {
    files_.open({.recipe = files.front()});
  } else {
    files_.open({.stack = files.front()});
  }
}

}  // namespace limpid::ui
