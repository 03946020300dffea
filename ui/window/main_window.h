#pragma once

#include <QMainWindow>

#include "ui/model/stored_queue.h"
#include "ui/window/command_table.h"
#include "ui/window/file_commands.h"

namespace limpid::ui {

class Banner;
class Workbench;

struct WindowOptions {
  std::string device = "auto";
  QString settingsFile = Settings::defaultFile();

  /// A larger result goes straight to a file. By default, half of what is free.
  std::optional<std::int64_t> resultMemory;
};

class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(const WindowOptions& options);
  ~MainWindow() override;

  Session& session() { return session_; }

 private:
  void layOut();
  QWidget* welcomeExtras(const std::optional<StoredQueue>& queue);
  void rememberQueue();
  void addRecentMenu();
  void connectMessages();
  void setTheme(Theme theme);
  void askToStopQueue();

  bool focusNextPrevChild(bool next) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

  Settings settings_;
  Session session_;
  FileCommands files_;
  OrthoView* view_;
  CommandTargets targets_;
  Actions actions_;
  Banner* banner_;
  Workbench* workbench_ = nullptr;
  std::filesystem::path queueStack_;  ///< The one that the queue's recipe was set up on.
  bool mayClose_ = false;
};

}  // namespace limpid::ui
