#pragma once

#include <QObject>
#include <functional>

#include "ui/model/session.h"
#include "ui/model/settings.h"

class QWidget;

namespace limpid::ui {

class FigureDialog;
class StackDialog;

/// The commands that ask the user for a file, or before something is lost. None of them blocks.
class FileCommands : public QObject {
  Q_OBJECT

 public:
  using Path = std::filesystem::path;

  FileCommands(Session& session, Settings& settings, QWidget& window);

  void open(const OpenRequest& request);
  void chooseStack();
  void chooseFolder();
  void chooseStackAndReading();
  void changeReading();
  void chooseSeries();
  void choosePsf();
  void savePsf();

  /// Several are one for each channel. A single one replaces the present channel's.
  void usePsfs(const std::vector<Path>& files);

  void deconvolve();
  void saveResult(const std::function<void()>& afterwards = {});
  void saveStack();

  void loadRecipe();
  void saveRecipe();
  void saveReport();
  void copyCommandLine();
  void chooseRawStack();
  void saveProfile();
  /// `inView` is the part that the panes are zoomed to.
  void exportFigure(const Box& inView);
  void exportMicroscope(const Microscope& microscope);

  void askToOpen(const QString& title, const QString& filter,
                 const std::function<void(const Path&)>& use);
  void askForStack(const QString& title, const std::function<void(const Path&)>& use);

  /// Whether closing or opening another stack would lose work.
  bool workAtStake() const { return session_.result.unsaved() || session_.result.busy(); }

  /// Calls `proceed` once nothing is at stake, or the user has agreed to lose it.
  void afterAsking(const std::function<void()>& proceed);

 signals:
  /// The user has asked for something new, so earlier failures are history.
  void began();
  void reported(const QString& message);
  void failed(const QString& message);

 private:
  enum class Saved { Result, Other };

  void saveFigure(const FigureDialog& dialog);
  void askHowToRead(const Path& stack, const Reading& reading);
  void askToSave(const QString& title, const QString& filter, const Path& suggestion,
                 const std::function<void(const Path&)>& use);
  void askToSaveResult(const QString& title, const std::function<void(const Path&)>& use);
  StackDialog* saveDialog(const QString& title, const QString& filter, const Path& suggestion);
  void openToSave(StackDialog* dialog, Saved what, const std::function<void(const Path&)>& use);
  void writeInBackground(const Path& file, const std::function<void()>& write);
  Path resultPath() const;
  bool isInput(const Path& file) const;
  Path besideStack(const QString& ending) const;

  Session& session_;
  Settings& settings_;
  QWidget& window_;
  std::function<void()> afterSaving_;
  Worker writer_;
  Worker copier_;
};

}  // namespace limpid::ui
