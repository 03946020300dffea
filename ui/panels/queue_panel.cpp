#include <QDesktopServices>
#include <QFileDialog>
#include <QInputDialog>
#include <QLabel>
#include <QProcess>
#include <QPushButton>
#include <QStandardPaths>
#include <QVBoxLayout>
#include <algorithm>
#include <iterator>

#include "core/recipe/options/parameters.h"
#include "ui/model/settings.h"
#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"
#include "ui/panels/queue_table.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

class QueuePanel : public QWidget {
 public:
  QueuePanel(Session& session, Settings& settings,
             const std::function<void(const OpenRequest&)>& open)
      : session_(session), queue_(session.queue), settings_(settings) {
    setObjectName("queue-panel");
    choices_ = stacked({inputRow(), outputRow(), writingRow(), optionsRow()});
    status_->setObjectName("queue-status");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(10, 6, 10, 6);
    layout->setSpacing(4);
    layout->addWidget(choices_);
    layout->addWidget(
        queueTable(queue_,
                   [open](const BatchRow& row) { open({.stack = row.output, .raw = row.input}); }),
        1);
    layout->addWidget(status_);
    layout->addWidget(runRow());
    // Rows can change by the thousand.
    auto* soon = new QTimer(this);
    soon->setSingleShot(true);
    connect(soon, &QTimer::timeout, this, &QueuePanel::refresh);
    connect(&queue_, &QueueModel::rowChanged, soon, qOverload<>(&QTimer::start));
    connect(&queue_, &Model::changed, this, &QueuePanel::refresh);
    observe(session, this, [this] { refresh(); });
  }

 private:
  using Paths = std::vector<std::filesystem::path>;

  template <class Control>
  static Control* named(Control* control, const char* name, const QString& tip) {
    control->setObjectName(QString("queue-") + name);
    control->setAccessibleName(name);
    control->setToolTip(tip);
    return control;
  }

  QPushButton* button(const char* name, const QString& text, const QString& tip,
                      const std::function<void()>& run) {
    auto* made = named(new QPushButton(text), name, tip);
    made->setProperty("small", true);
    connect(made, &QPushButton::clicked, this, run);
    return made;
  }

  /// `member` finds its value in a batch.
  QCheckBox* option(const char* name, const QString& text, const QString& tip, const auto& member) {
    auto* box = named(new QCheckBox(text), name, tip);
    box->setChecked(member(queue_.batch()));
    connect(box, &QCheckBox::clicked, this,
            [this, member](bool on) { queue_.edit([&](Batch& batch) { member(batch) = on; }); });
    return box;
  }

  QLineEdit* field(const char* name, const QString& tip, void (*set)(Batch&, const QString&)) {
    auto* made = named(new TextField, name, tip);
    connect(made, &QLineEdit::textEdited, this, [this, set](const QString& text) {
      queue_.edit([&](Batch& batch) { set(batch, text.trimmed()); });
    });
    return made;
  }

  QWidget* inputRow() {
    const auto add = [this](const Paths& paths) { queue_.add(paths); };
    QLineEdit* pattern = field(
        "pattern", tr("Which names: * is any text, {c} marks the channel, and {z} joins planes."),
        [](Batch& batch, const QString& text) { batch.pattern = text.toStdString(); });
    pattern->setText(toQt(queue_.batch().pattern));
    pattern->setPlaceholderText(tr("Pattern, such as *_ch{c}_*"));
    return row({button("add-files", tr("Add files…"), tr("Add stacks to the queue"),
                       [=, this] { choose(tr("Add stacks"), QFileDialog::ExistingFiles, add); }),
                button("add-folder", tr("Add folder…"), tr("Add every stack in a folder"),
                       [=, this] { choose(tr("Add a folder"), QFileDialog::Directory, add); }),
                button("clear", tr("Clear"), tr("Empty the queue; no file is deleted"),
                       [this] { clear(); }),
                pattern});
  }

  QWidget* optionsRow() {
    auto* overwrite = named(new QCheckBox(tr("Overwrite")), "overwrite",
                            tr("Replace results that are not up to date."));
    connect(overwrite, &QCheckBox::clicked, this, [this](bool on) {
      queue_.edit(
          [&](Batch& batch) { batch.ifExists = on ? IfExists::Replace : IfExists::Refuse; });
    });
    return row({watch_, overwrite,
                option("auto-each", tr("Auto for each"),
                       tr("While Auto is in charge, it chooses for each stack. Without a tick one "
                          "choice serves all, so that their results can be compared."),
                       [](auto& batch) -> auto& { return batch.choosesForEach; }),
                option("check-each", tr("Check each"),
                       tr("At the end, gives each result the report's verdict. That takes about as "
                          "long as Auto."),
                       [](auto& batch) -> auto& { return batch.checksEach; }),
                nullptr});
  }

  QWidget* outputRow() {
    output_ = field("output", tr("The folder for the results."),
                    [](Batch& batch, const QString& text) { batch.outputFolder = qtToPath(text); });
    output_->setPlaceholderText(tr("Folder for the results"));
    const auto use = [this](const Paths& folders) {
      queue_.edit([&](Batch& batch) { batch.outputFolder = folders.front(); });
    };
    return row({button("choose-output", tr("Results in…"), tr("Choose the folder for the results"),
                       [=, this] { choose(tr("Results go in"), QFileDialog::Directory, use); }),
                output_});
  }

  QWidget* writingRow() {
    auto* format = named(new QComboBox, "format", tr("The format of the results."));
    format->addItem(tr("Like each input"), "");
    format->addItem(tr("ImageJ TIFF"), "tif");
    format->addItem(tr("OME-TIFF"), "ome.tif");
    format->addItem(tr("OME-Zarr"), "ome.zarr");
    format->addItem(tr("Imaris"), "ims");
    format->setCurrentIndex(format->findData(toQt(queue_.batch().format)));
    connect(format, &QComboBox::currentIndexChanged, this, [this, format] {
      queue_.edit(
          [&](Batch& batch) { batch.format = format->currentData().toString().toStdString(); });
    });
    return row({format,
                option("compress", tr("Compress"), toQt(parameters::kCompress.help),
                       [](auto& batch) -> auto& { return batch.writing.compress; }),
                option("uint16", tr("16-bit"), toQt(parameters::kUInt16.help),
                       [](auto& batch) -> auto& { return batch.writing.uint16; }),
                nullptr});
  }

  QWidget* runRow() {
    const auto start = [this] { queue_.start(watch_->isChecked()); };
    slurm_ = button("slurm", tr("Send to Slurm…"), tr("Run the queue on the cluster"),
                    [this] { askForSlurm(); });
    start_ = button("start", {}, tr("Run the present recipe on what is not up to date"), start);
    stop_ = button("stop", {}, tr("Stop; what is finished is kept"), [this] { queue_.stop(); });
    setStyleFlag(start_, "primary");
    page_ = button("page", tr("Open the overview"),
                   tr("Show pictures and verdicts of all results in the browser"), [this] {
                     QDesktopServices::openUrl(QUrl::fromLocalFile(pathToQt(queue_.page())));
                   });
    QWidget* holder = row({page_, nullptr, slurm_, start_, stop_});
    slurm_->setVisible(!QStandardPaths::findExecutable("sbatch").isEmpty());
    return holder;
  }

  void choose(const QString& title, QFileDialog::FileMode mode,
              const std::function<void(const Paths&)>& use) {
    auto* dialog = new QFileDialog(this, title, settings_.value("folder").toString());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    connect(dialog, &QDialog::accepted, this, [dialog, use] {
      Paths paths;
      std::ranges::transform(dialog->selectedFiles(), std::back_inserter(paths), qtToPath);
      use(paths);
    });
    dialog->open();
  }

  void clear() {
    queue_.edit([](Batch& batch) {
      batch.inputs.clear();
      batch.outputFolder.clear();
    });
  }

  void askForSlurm() {
    auto* dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Send to Slurm"));
    dialog->setLabelText(tr("Options for sbatch, such as --partition=gpu --time=2:00:00"));
    dialog->setTextValue(settings_.value("sbatch").toString("--gres=gpu:1"));
    dialog->setOkButtonText(tr("Send"));
    connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString& text) {
      settings_.setValue("sbatch", text);
      SlurmOptions options;
      for (const QString& word : QProcess::splitCommand(text)) {
        options.sbatch.push_back(word.toStdString());
      }
      queue_.sendToSlurm(options);
    });
    dialog->open();
  }

  /// The last warning, or else how far it has come. The tip has every note.
  void showStatus(const BatchSummary& summary) {
    QStringList notes;
    QString warning;
    for (const Note& note : queue_.notes()) {
      notes << toQt(note.text);
      warning = note.warning ? notes.back() : warning;
    }
    const bool begun = queue_.activity() != QueueModel::Activity::Idle ||
                       summary.unfinished < std::ssize(queue_.rows());
    QString text = (begun ? toQt(describeSummary(summary)) + ' ' : "") +
                   (warning.isEmpty() ? notes.join(' ') : warning);
    if (queue_.batch().inputs.empty()) {
      text = tr("Drop stacks or a folder here, to run the present recipe on each.");
    } else if (lacksPsf()) {
      text = warning = tr("Choose a PSF first.");
    }
    status_->setText(wrappable(text));
    status_->setMaximumHeight(4 * status_->fontMetrics().lineSpacing() + 2);
    status_->setToolTip("<p>" + notes.join('\n').toHtmlEscaped().replace('\n', "<br>") + "</p>");
    setStyleFlag(status_, "warning", !warning.isEmpty());
  }

  /// While a result is looked at, the queue keeps the recipe that it had.
  bool lacksPsf() const { return session_.lacksPsf() && !session_.isReviewing(); }

  void refresh() {
    const bool idle = queue_.activity() == QueueModel::Activity::Idle;
    const bool ready = idle && !queue_.batch().inputs.empty() && !lacksPsf();
    const BatchSummary summary = queue_.summary();
    if (qtToPath(output_->text().trimmed()) != queue_.batch().outputFolder) {
      output_->setText(pathToQt(queue_.batch().outputFolder));
    }
    choices_->setEnabled(idle);
    start_->setText(summary.failed.empty() || summary.unfinished > 0 ? tr("Start") : tr("Retry"));
    start_->setVisible(idle);
    start_->setEnabled(ready);
    slurm_->setEnabled(ready);
    stop_->setText(queue_.activity() == QueueModel::Activity::OnSlurm ? tr("Stop following")
                                                                      : tr("Stop"));
    stop_->setVisible(!idle);
    page_->setVisible(!queue_.page().empty());
    showStatus(summary);
  }

  Session& session_;
  QueueModel& queue_;
  Settings& settings_;
  QCheckBox* watch_ =
      named(new QCheckBox(tr("Watch")), "watch", tr("Go on taking stacks as they become whole."));
  QLabel* status_ = wrappingLabel({}, "note");
  QWidget* choices_ = nullptr;
  QLineEdit* output_ = nullptr;
  QPushButton* page_ = nullptr;
  QPushButton* slurm_ = nullptr;
  QPushButton* start_ = nullptr;
  QPushButton* stop_ = nullptr;
};

}  // namespace

QWidget* queuePanel(Session& session, Settings& settings,
                    const std::function<void(const OpenRequest&)>& open) {
  return new QueuePanel(session, settings, open);
}

}  // namespace limpid::ui
