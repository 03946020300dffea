#include "ui/window/file_commands.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMessageBox>
#include <QPushButton>
#include <QSaveFile>

#include "core/base/errors.h"
#include "core/job/command_line.h"
#include "core/job/recipe_file.h"
#include "core/job/step_fields.h"
#include "core/quality/report_html.h"

namespace limpid::ui {
namespace {

const QString kStackFilter = "Stacks (*.tif *.tiff *.btf *.stk *.lsm);;All files (*)";
const QString kResultFilter = "ImageJ TIFF (*.tif)";
constexpr const char* kResultEnding = "-deconvolved.tif";

void writePng(const QImage& image, const std::filesystem::path& path) {
  QSaveFile file(pathToQt(path));
  if (!file.open(QIODevice::WriteOnly) || !image.save(&file, "PNG") || !file.commit()) {
    throw Error("Could not write " + quotePath(path) + ": " + file.errorString().toStdString());
  }
}

}  // namespace

FileCommands::FileCommands(Session& session, Settings& settings, QWidget& window,
                           std::optional<std::int64_t> resultMemory)
    : session_(session), settings_(settings), window_(window), resultMemory_(resultMemory) {
  connect(&writer_, &Worker::failed, this, &FileCommands::failed);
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

void FileCommands::choosePsf() {
  askToOpen(tr("Choose a PSF"), kStackFilter, [this](const Path& file) { usePsfs({file}); });
}

void FileCommands::usePsfs(const std::vector<Path>& files) {
  std::vector<Path> psfs = session_.recipe.value().psfs;
  if (files.size() == 1 && psfs.size() > 1 && std::ssize(psfs) == session_.stack().channels) {
    psfs[session_.position.frame().channel] = files.front();
  } else {
    psfs = files;
  }
  open({.psfs = psfs});
}

void FileCommands::deconvolve() {
  emit began();
  afterAsking([this] {
    const StackInfo& stack = session_.shownStack();
    const std::int64_t bytes =
        voxelCount(stack.extent) * stack.frameCount() * sampleBytes(SampleType::Float32);
    if (bytes <= resultMemory_.value_or(availableHostMemory() / 2)) {
      session_.deconvolve();
      return;
    }
    askToSave(tr("The result (%1) is too large for memory: choose its file")
                  .arg(toQt(formatBytes(bytes))),
              kResultFilter, besideStack(kResultEnding),
              [this](const Path& file) { session_.deconvolve(file); });
  });
}

void FileCommands::saveResult(const std::function<void()>& afterwards) {
  askToSave(tr("Save the result"), kResultFilter, besideStack(kResultEnding),
            [this, afterwards](const Path& file) {
              afterSaving_ = afterwards;
              session_.result.save(file);
            });
}

void FileCommands::loadRecipe() {
  askToOpen(tr("Load a recipe"), tr("Recipes and results (*.json *.tif *.tiff);;All files (*)"),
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
  QGuiApplication::clipboard()->setText(toQt(
      commandLineFor(session_.recipe.value(), session_.stackPath(), besideStack(kResultEnding))));
  emit reported(tr("Copied the command line"));
}

void FileCommands::exportView(QWidget& view) {
  askToSave(tr("Export the view"), tr("PNG images (*.png)"), besideStack("-view.png"),
            [this, &view](const Path& file) {
              writeInBackground(file,
                                [file, image = view.grab().toImage()] { writePng(image, file); });
            });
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
  auto* dialog = new QFileDialog(&window_, title, settings_.value("folder").toString(), filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QDialog::accepted, this, [this, dialog, use] {
    const Path file = qtToPath(dialog->selectedFiles().front());
    settings_.setValue("folder", pathToQt(file.parent_path()));
    use(file);
  });
  dialog->open();
}

void FileCommands::askToSave(const QString& title, const QString& filter, const Path& suggestion,
                             const std::function<void(const Path&)>& use) {
  auto* dialog = new QFileDialog(&window_, title, pathToQt(suggestion.parent_path()), filter);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(pathToQt(suggestion.extension()));
  dialog->selectFile(pathToQt(suggestion.filename()));
  connect(dialog, &QDialog::accepted, this, [this, dialog, use] {
    const Path file = qtToPath(dialog->selectedFiles().front());
    if (isInput(file)) {
      emit failed(tr("%1 is one of this job's inputs, and was left as it is. Choose another name.")
                      .arg(toQt(quotePath(file))));
    } else {
      emit began();
      use(file);
    }
  });
  dialog->open();
}

void FileCommands::writeInBackground(const Path& file, const std::function<void()>& write) {
  writer_.start([this, file, write](const Worker::Task& task) {
    write();
    task.send([this, file] { emit reported(tr("Saved %1").arg(pathToQt(file.filename()))); });
  });
}

bool FileCommands::isInput(const Path& file) const {
  std::vector<Path> inputs = filesReadBy(session_.recipe.value());
  inputs.push_back(session_.stackPath());
  return std::ranges::any_of(inputs, [&](const Path& input) {
    std::error_code missing;
    return std::filesystem::equivalent(input, file, missing);
  });
}

FileCommands::Path FileCommands::besideStack(const char* ending) const {
  const Path& stack = session_.stackPath();
  const bool sample = stack.parent_path() == sampleFolder();
  return ((sample ? qtToPath(QDir::homePath()) : stack.parent_path()) / stack.stem()) += ending;
}

}  // namespace limpid::ui
