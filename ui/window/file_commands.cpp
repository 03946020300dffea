#include "ui/window/file_commands.h"

#include <QCheckBox>
#include <QClipboard>
#include <QGuiApplication>
#include <QMessageBox>
#include <QProgressBar>
#include <QProgressDialog>
#include <QPushButton>
#include <utility>

#include "core/base/errors.h"
#include "core/io/contents.h"
#include "core/io/output_names.h"
#include "core/io/stack_file.h"
#include "core/quality/report_html.h"
#include "core/recipe/channels.h"
#include "core/recipe/command_line.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/psf/sources.h"
#include "core/recipe/recipe_file.h"
#include "ui/model/profiles.h"
#include "ui/widgets/stack_dialog.h"
#include "ui/window/figure_dialog.h"
#include "ui/window/reading_dialog.h"
#include "ui/window/series_chooser.h"
#include "ui/window/stack_saving.h"

namespace limpid::ui {
namespace {

const QString kStackFilter = "Stacks (" + toQt(stackNamePatterns()) + ");;All files (*)";
const QString kFolderFilter = "Folders (*)";

/// Keeps the window from closing or starting more while `worker` is busy.
void showProgress(Worker& worker, const QString& text, QWidget& window) {
  auto* dialog = new QProgressDialog(text, QObject::tr("Cancel"), 0, 0, &window);
  auto* bar = new QProgressBar;
  dialog->setBar(bar);
  QObject::connect(dialog, &QProgressDialog::canceled, &worker, &Worker::cancel);
  // The dialog's own setValue() would run the event loop.
  QObject::connect(&worker, &Worker::progressed, bar,
                   [bar](double part) { bar->setValue(100 * part); });
  QObject::connect(&worker, &Worker::finished, dialog, &QObject::deleteLater);
  QObject::connect(&worker, &Worker::cancelled, dialog, &QObject::deleteLater);
  QObject::connect(&worker, &Worker::failed, dialog, &QObject::deleteLater);
  dialog->QDialog::open();
}

}  // namespace

FileCommands::FileCommands(Session& session, Settings& settings, QWidget& window)
    : session_(session), settings_(settings), window_(window) {
  connect(&writer_, &Worker::failed, this, &FileCommands::failed);
  connect(&copier_, &Worker::failed, this, &FileCommands::failed);
  connect(&session, &Session::seriesAssumed, this, &FileCommands::chooseSeries);
  connect(&session.result, &ResultModel::saved, this, [this] {
    emit reported(tr("Saved %1").arg(pathToQt(session_.result.file()->filename())));
    if (const auto next = std::exchange(afterSaving_, {})) {
      next();
    }
  });
}

void FileCommands::open(const OpenRequest& request) {
  emit began();
  if (request.stack || request.sample) {
    afterAsking([this, request] { session_.open(request); });
  } else {
    session_.open(request);
  }
}

void FileCommands::chooseStack() {
  askToOpen(tr("Open a stack"), kStackFilter, [this](const Path& file) { open({.stack = file}); });
}

void FileCommands::chooseFolder() {
  askToOpen(tr("Open a folder of planes or stacks"), kFolderFilter,
            [this](const Path& folder) { askHowToRead(folder, {}); });
}

void FileCommands::chooseStackAndReading() {
  askToOpen(tr("Open a stack"), kStackFilter, [this](const Path& file) { askHowToRead(file, {}); });
}

void FileCommands::changeReading() {
  askHowToRead(session_.stackPath(), session_.recipe.value().reading);
}

void FileCommands::chooseSeries() {
  const Path stack = session_.stackPath();
  const Contents& contents = contentsOf(*session_.file());
  auto* chooser = new SeriesChooser(stack, session_.recipe.value().reading, contents, &window_);
  connect(chooser, &QDialog::accepted, this, [this, chooser, stack] {
    if (chooser->reading() != session_.recipe.value().reading) {
      open({.stack = stack, .reading = chooser->reading()});
    }
  });
  chooser->open();
}

void FileCommands::askHowToRead(const Path& stack, const Reading& reading) {
  auto* dialog = new ReadingDialog(stack, reading, &window_);
  connect(dialog, &QDialog::accepted, this,
          [this, dialog, stack] { open({.stack = stack, .reading = dialog->reading()}); });
  dialog->open();
}

void FileCommands::choosePsf() {
  askToOpen(tr("Choose a PSF"), kStackFilter, [this](const Path& file) { usePsfs({file}); });
}

void FileCommands::savePsf() {
  askToSave(
      tr("Save the PSF"), tr("TIFF files (*.tif)"), besideStack("-psf.tif"),
      [this, psfs = session_.inputs.psfs(), recipe = session_.recipe.value()](const Path& file) {
        writeInBackground(file, [=] {
          const std::unique_ptr<Source> stack = stackOfPsfs(psfs, recipe);
          copyStack(*stack, *createStack(file, stack->info(), IfExists::Replace));
        });
      });
}

void FileCommands::usePsfs(const std::vector<Path>& files) {
  std::vector<Path> psfs = session_.recipe.value().psfs;
  const auto place =
      placeOfChannel(psfs.size(), session_.stack(), session_.position.frame().channel);
  if (files.size() == 1 && psfs.size() > 1 && place) {
    psfs[*place] = files.front();
  } else {
    psfs = files;
  }
  open({.psfs = psfs});
}

void FileCommands::deconvolve() {
  emit began();
  afterAsking([this] {
    const auto bytes = session_.plan.tooLargeForMemory(session_.shownStack());
    if (!bytes) {
      session_.deconvolve();
      return;
    }
    askToSaveResult(tr("The result (%1) is too large for memory: choose its file")
                        .arg(toQt(formatBytes(*bytes))),
                    [this](const Path& file) { session_.deconvolve(file); });
  });
}

void FileCommands::saveResult(const std::function<void()>& afterwards) {
  askToSaveResult(tr("Save the result"), [this, afterwards](const Path& file) {
    afterSaving_ = afterwards;
    session_.result.save(file);
  });
}

void FileCommands::saveStack() {
  StackDialog* dialog = saveDialog(tr("Save the raw stack"), stackFormats(),
                                   besideStack("-copy" + stackEnding(settings_)));
  addWritingControls(*dialog, settings_);
  // Raw data is not scaled because the last result was, nor the next result because raw data is.
  auto* scaled = dialog->findChild<QCheckBox*>(toQt(parameters::kUInt16.name));
  scaled->setChecked(contentsOf(*session_.file()).hasOneScale());
  dialog->disconnect(scaled);
  openToSave(dialog, Saved::Other, [this, scaled](const Path& file) {
    const Writing writing{writingIn(settings_).compress, scaled->isChecked()};
    showProgress(copier_, tr("Saving the stack…"), window_);
    copier_.start([this, file, source = session_.file(), writing](const Worker::Task& task) {
      copyStack(*source,
                *createStack(file, source->info(), IfExists::Replace, writing, task.stop()),
                task.observer());
      task.send([this, file] { emit reported(tr("Saved %1").arg(pathToQt(file.filename()))); });
    });
  });
}

void FileCommands::loadRecipe() {
  askToOpen(tr("Load a recipe"),
            tr("Recipes and results (*.json *.tif *.tiff *.zarr *.ims);;All files (*)"),
            [this](const Path& file) { open({.recipe = file}); });
}

void FileCommands::saveRecipe() {
  askToSave(tr("Save the recipe"), tr("Recipes (*.json)"), besideStack("-recipe.json"),
            [this](const Path& file) {
              writeInBackground(file, [file, recipe = session_.recipe.value()] {
                limpid::saveRecipe(recipe, file);
              });
            });
}

void FileCommands::saveReport() {
  askToSave(tr("Save the report"), tr("Web pages (*.html)"), besideStack("-report.html"),
            [this, report = session_.quality.report()](const Path& file) {
              writeInBackground(file, [file, report] {
                PendingFile pending(file, IfExists::Replace);
                limpid::saveReport(*report, pending);
              });
            });
}

void FileCommands::copyCommandLine() {
  const Writing writing = writingIn(settings_);
  QGuiApplication::clipboard()->setText(
      toQt(commandLineFor(session_.recipe.value(), session_.stackPath(), resultPath())) +
      (writing.compress ? " --compress" : "") + (writing.uint16 ? " --uint16" : ""));
  emit reported(tr("Copied the command line"));
}

void FileCommands::chooseRawStack() {
  askForStack(tr("Choose the raw stack of %1").arg(pathToQt(session_.stackPath().filename())),
              [this](const Path& file) { open({.stack = session_.stackPath(), .raw = file}); });
}

void FileCommands::saveProfile() {
  const Profiles profiles = profilesOf(session_);
  if (profiles.entries.empty()) {
    emit failed(tr("There are no values along the profile's line."));
    return;
  }
  askToSave(tr("Save the profile"), tr("Tables (*.csv)"), besideStack("-profile.csv"),
            [this, csv = toCsv(profiles)](const Path& file) {
              writeInBackground(
                  file, [file, csv] { writeWholeFile(file, std::as_bytes(std::span(csv))); });
            });
}

void FileCommands::exportFigure(const Box& inView) {
  session_.player.setPlaying(false);
  auto* dialog = new FigureDialog(session_, inView, &window_);
  connect(dialog, &QDialog::accepted, this, [this, dialog] { saveFigure(*dialog); });
  connect(dialog, &QDialog::finished, dialog, &QObject::deleteLater);
  dialog->open();
}

void FileCommands::saveFigure(const FigureDialog& dialog) {
  askToSave(
      tr("Save the figure"), tr("Pictures (*.png *.tif)"), besideStack("-figure.png"),
      [this, sides = dialog.sides(), settings = dialog.settings(),
       through = dialog.through()](const Path& file) {
        // The dialog has asked about this name, but not about those of a series.
        const FigureFiles files{file, through,
                                through == Through::Nothing ? IfExists::Replace : IfExists::Refuse};
        showProgress(copier_, tr("Saving the figure…"), window_);
        copier_.start([=, this](const Worker::Task& task) {
          task.send([this, names = saveFigures(sides, settings, files, task.observer())] {
            emit reported(names.size() == 1 ? tr("Saved %1").arg(pathToQt(names.front().filename()))
                                            : tr("Saved %1 pictures").arg(names.size()));
          });
        });
      });
}

void FileCommands::exportMicroscope(const Microscope& microscope) {
  askToSave(tr("Export the microscope"), tr("Microscopes (*.json)"),
            qtToPath(QDir::homePath()) / textToPath(microscope.name + ".json"),
            [this, microscope](const Path& file) {
              writeInBackground(
                  file, [=] { limpid::exportMicroscope(microscope, file, IfExists::Replace); });
            });
}

void FileCommands::askForStack(const QString& title, const std::function<void(const Path&)>& use) {
  askToOpen(title, kStackFilter, use);
}

void FileCommands::afterAsking(const std::function<void()>& proceed) {
  if (!workAtStake()) {
    proceed();
    return;
  }
  const bool running = session_.result.busy();
  auto* box = new QMessageBox(
      QMessageBox::NoIcon, tr("Limpid"),
      running ? tr("Limpid is still working on the result.") : tr("The result has not been saved."),
      QMessageBox::Discard | QMessageBox::Cancel, &window_);
  box->button(QMessageBox::Discard)->setText(running ? tr("Stop and discard") : tr("Discard"));
  if (!running) {
    box->addButton(QMessageBox::Save);
  }
  box->setDefaultButton(running ? QMessageBox::Cancel : QMessageBox::Save);
  box->setAttribute(Qt::WA_DeleteOnClose);
  connect(box, &QDialog::finished, this, [this, proceed](int answer) {
    if (answer == QMessageBox::Discard) {
      proceed();
    } else if (answer == QMessageBox::Save) {
      saveResult(proceed);
    }
  });
  box->open();
}

void FileCommands::askToOpen(const QString& title, const QString& filter,
                             const std::function<void(const Path&)>& use) {
  const bool hasOwnFolder =
      session_.hasStack() && session_.stackPath().parent_path() != sampleFolder();
  auto* dialog = new StackDialog(&window_, title,
                                 hasOwnFolder ? pathToQt(session_.stackPath().parent_path())
                                              : settings_.value("folder").toString(),
                                 filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(filter == kFolderFilter ? QFileDialog::Directory : QFileDialog::ExistingFile);
  connect(dialog, &QDialog::accepted, this, [this, dialog, use] {
    const Path file = qtToPath(dialog->chosen());
    settings_.setValue("folder", pathToQt(file.parent_path()));
    use(file);
  });
  dialog->open();
}

void FileCommands::askToSave(const QString& title, const QString& filter, const Path& suggestion,
                             const std::function<void(const Path&)>& use) {
  openToSave(saveDialog(title, filter, suggestion), Saved::Other, use);
}

void FileCommands::askToSaveResult(const QString& title,
                                   const std::function<void(const Path&)>& use) {
  StackDialog* dialog = saveDialog(title, stackFormats(), resultPath());
  addWritingControls(*dialog, settings_);
  openToSave(dialog, Saved::Result, [this, use](const Path& file) {
    session_.result.setWriting(writingIn(settings_));
    use(file);
  });
}

StackDialog* FileCommands::saveDialog(const QString& title, const QString& filter,
                                      const Path& suggestion) {
  auto* dialog = new StackDialog(&window_, title, pathToQt(suggestion.parent_path()), filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(pathToQt(suggestion.extension()));
  dialog->selectFile(pathToQt(suggestion.filename()));
  return dialog;
}

void FileCommands::openToSave(StackDialog* dialog, Saved what,
                              const std::function<void(const Path&)>& use) {
  connect(dialog, &QDialog::accepted, this, [this, dialog, what, use] {
    const Path file = qtToPath(dialog->chosen());
    if (isInput(file)) {
      emit failed(tr("%1 is one of this job's inputs, and was left as it is. Choose another name.")
                      .arg(toQt(quotePath(file))));
    } else if (what != Saved::Result && session_.result.isReadFrom(file)) {
      emit failed(tr("%1 holds the result, and was left as it is. Choose another name.")
                      .arg(toQt(quotePath(file))));
    } else {
      emit began();
      use(file);
    }
  });
  dialog->open();
}

void FileCommands::writeInBackground(const Path& file, const std::function<void()>& write) {
  if (writer_.busy()) {
    emit failed(tr("%1 was not saved, because another file is still being written. Try again.")
                    .arg(toQt(quotePath(file))));
    return;
  }
  writer_.start([this, file, write](const Worker::Task& task) {
    write();
    task.send([this, file] { emit reported(tr("Saved %1").arg(pathToQt(file.filename()))); });
  });
}

bool FileCommands::isInput(const Path& file) const {
  std::vector<Path> inputs = filesReadBy(session_.recipe.value());
  if (session_.result.exists()) {
    std::ranges::copy(filesReadBy(session_.result.recipe()), std::back_inserter(inputs));
  }
  return touchesInput(file, inputs, session_.file().get());
}

FileCommands::Path FileCommands::resultPath() const {
  const MethodKind method =
      (session_.result.exists() ? session_.result.recipe() : session_.recipe.value()).method;
  const char* word = method == MethodKind::Deconvolve ? "-deconvolved"
                     : method == MethodKind::Denoise  ? "-denoised"
                                                      : "-processed";
  return besideStack(word + stackEnding(settings_));
}

FileCommands::Path FileCommands::besideStack(const QString& ending) const {
  const Path& stack = session_.stackPath();
  const bool sample = stack.parent_path() == sampleFolder();
  return ((sample ? qtToPath(QDir::homePath()) : stack.parent_path()) / stackStem(stack)) +=
         qtToPath(ending);
}

}  // namespace limpid::ui
