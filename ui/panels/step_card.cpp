#include "ui/panels/step_card.h"

#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QVBoxLayout>

#include <utility>

#include "core/base/errors.h"
#include "core/base/paths.h"
#include "core/options/number_text.h"
#include "ui/model/step_edits.h"
#include "ui/panels/bindings.h"
#include "ui/widgets/stack_dialog.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

class StepCard : public QWidget {
 public:
  StepCard(Session& session, std::size_t index)
      : session_(session),
        index_(index),
        kind_(stepAt(session.recipe.value(), index)->kind()),
        refusal_(wrappingLabel({}, "warning")) {
    auto* rows = new QVBoxLayout(this);
    rows->setContentsMargins(0, 2, 0, 4);
    rows->setSpacing(4);
    rows->addWidget(heading());
    for (const StepSetting& setting : kind_.settings) {
      rows->addWidget(controlsFor(setting));
    }
    refusal_->setObjectName(nameOf("refusal"));
    rows->addWidget(refusal_);
    refusal_->hide();
  }

 private:
  QString nameOf(std::string_view part) const { return toQt(kind_.name) + '-' + toQt(part); }

  /// Null for the moment between a change of the steps and the card's replacement.
  const Step* step() const {
    const Step* step = stepAt(session_.recipe.value(), index_);
    return step != nullptr && &step->kind() == &kind_ ? step : nullptr;
  }

  QString textOf(const StepSetting& setting) const {
    return step() != nullptr ? toQt(setting.text(*step())) : QString();
  }

  void enter(const StepSetting& setting, const std::function<std::string()>& text) {
    refusal_->hide();
    try {
      if (step() != nullptr) {
        session_.recipe.edit([&](Recipe& r) { setting.set(*stepAt(r, index_), text()); });
      }
    } catch (const Error& error) {
      refusal_->setText(wrappable(toQt(error.what())));
      refusal_->show();
    }
  }

  void enter(const StepSetting& setting, const QString& text) {
    enter(setting, [&] { return text.toStdString(); });
  }

  QPushButton* button(const QString& text, std::string_view name, const QString& tip,
                      const std::function<void()>& run) {
    QPushButton* button = linkButton(text, nameOf(name), tip);
    button->setAccessibleName(tip);
    connect(button, &QPushButton::clicked, this, run);
    return button;
  }

  QPushButton* moveButton(const QString& text, std::string_view name, const QString& tip, int by) {
    QPushButton* move = button(text, name, tip, [this, by] {
      session_.recipe.edit([&](Recipe& recipe) { moveStep(recipe, index_, by); });
    });
    observe(session_, move,
            [=, this] { move->setEnabled(canMoveStep(session_.recipe.value(), index_, by)); });
    return move;
  }

  QWidget* heading() {
    QLabel* title = wrappingLabel(toQt(kind_.title));
    title->setToolTip(toQt(kind_.help));
    title->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    return row({title, moveButton("↑", "earlier", tr("Run this step earlier"), -1),
                moveButton("↓", "later", tr("Run this step later"), 1),
                button(tr("Remove"), "remove", tr("Take this step out of the recipe"), [this] {
                  session_.recipe.edit([&](Recipe& recipe) { removeStep(recipe, index_); });
                })});
  }

  QWidget* controlsFor(const StepSetting& setting) {
    const QString label = toQt(setting.label);
    switch (setting.form) {
      case Form::Switch:
        return toggle(setting);
      case Form::Choice:
        return labelledRow(label, {choice(setting)});
      case Form::File:
        return labelledRow(label, {field(setting), chooser(setting)});
      case Form::Rows:
        return rowsEditor(setting);
      case Form::Box:
        return labelledRow(label, {field(setting), boxTaker(setting)});
      default:
        return labelledRow(label, {field(setting)});
    }
  }

  QCheckBox* toggle(const StepSetting& setting) {
    const std::string name = nameOf(setting.key).toStdString();
    return checkBox(
        session_, toQt(setting.label), {name, setting.flags.front().help},
        [&] { return textOf(setting) == "true"; },
        [&](bool on) { enter(setting, on ? "true" : "false"); });
  }

  QComboBox* choice(const StepSetting& setting) {
    QStringList options;
    QStringList titles;
    for (const std::string_view option : setting.choices) {
      options << toQt(option);
      titles << options.back().left(1).toUpper() + options.back().mid(1).replace('-', ' ');
    }
    const std::string name = nameOf(setting.key).toStdString();
    return comboBox(
        session_, titles, {name, setting.flags.front().help},
        [&, options] { return static_cast<int>(options.indexOf(textOf(setting))); },
        [&, options](int chosen) { enter(setting, options[chosen]); });
  }

  QLineEdit* field(const StepSetting& setting) {
    auto* field = new TextField;
    field->setObjectName(nameOf(setting.key));
    field->setAccessibleName(toQt(setting.label));
    field->setToolTip(toQt(setting.flags.front().help));
    field->setPlaceholderText(setting.form == Form::File ? tr("None")
                                                         : toQt(setting.flags.front().form));
    field->setAlignment(Qt::AlignRight);
    const auto show = [&, field] {
      if (!field->isModified() && field->text() != textOf(setting)) {
        field->setText(textOf(setting));
      }
    };
    connect(field, &QLineEdit::editingFinished, this, [&, field, show] {
      if (field->isModified()) {
        field->setModified(false);
        enter(setting, field->text().trimmed());
        show();
      }
    });
    observe(session_, field, show);
    return field;
  }

  QPushButton* chooser(const StepSetting& setting) {
    const std::string name = std::string(setting.key) + "-choose";
    return button(tr("Choose…"), name, toQt(setting.flags.front().help), [&] {
      auto* dialog = new StackDialog(this, toQt(setting.label),
                                     pathToQt(session_.stackPath().parent_path()), {});
      dialog->setAttribute(Qt::WA_DeleteOnClose);
      dialog->setFileMode(QFileDialog::ExistingFile);
      connect(dialog, &QDialog::accepted, this, [&, dialog] {
        const std::filesystem::path path = qtToPath(dialog->chosen());
        enter(setting, [&] {
          return setting.form == Form::File ? pathToText(path)
                                            : readSmallFile(path, "a file of numbers");
        });
      });
      dialog->open();
    });
  }

  QWidget* rowsEditor(const StepSetting& setting) {
    auto* editor = new QPlainTextEdit;
    editor->setObjectName(nameOf(setting.key));
    editor->setAccessibleName(toQt(setting.label));
    editor->setToolTip(toQt(setting.flags.front().help));
    editor->setLineWrapMode(QPlainTextEdit::NoWrap);
    editor->setTabChangesFocus(true);
    editor->setFixedHeight(5 * fontMetrics().lineSpacing());
    observe(session_, editor, [&, editor, shown = QString()]() mutable {
      if (QString text = textOf(setting); std::exchange(shown, text) != text) {
        text.replace("],\n", "\n").replace("], ", "\n").replace(", ", "   ");
        editor->setPlainText(text.remove('[').replace("]\n", "\n\n").remove(']'));
      }
    });
    QPushButton* apply = button(tr("Apply"), "apply", tr("Use the numbers as typed"),
                                [&, editor] { enter(setting, editor->toPlainText()); });
    connect(editor, &QPlainTextEdit::undoAvailable, apply, &QWidget::setEnabled);
    apply->setEnabled(false);
    auto* holder = new QWidget;
    auto* rows = new QVBoxLayout(holder);
    rows->setContentsMargins({});
    rows->addWidget(
        row({plainLabel(toQt(setting.label), "muted"), nullptr, chooser(setting), apply}));
    rows->addWidget(editor);
    return holder;
  }

  /// Only the last step's box is in the voxels on show.
  QPushButton* boxTaker(const StepSetting& setting) {
    QPushButton* take = button(tr("Preview's"), "take", tr("Crop to the preview's box"), [&] {
      Box box = *session_.box.box();
      const std::string earlier = setting.text(*step());
      box.origin = box.origin + (earlier.empty() ? Box() : parseBox({"", earlier})).origin;
      enter(setting, toQt(formatBox(box)));
    });
    observe(session_, take, [this, take] {
      take->setEnabled(step() != nullptr && session_.steps.current() && session_.box.box() &&
                       stepAt(session_.recipe.value(), index_ + 1) == nullptr);
    });
    return take;
  }

  Session& session_;
  std::size_t index_;
  const StepKind& kind_;
  QLabel* refusal_;
};

}  // namespace

QWidget* stepCard(Session& session, std::size_t index) {
  return new StepCard(session, index);
}

}  // namespace limpid::ui
