#include <QAction>
#include <QDialog>
#include <QPointer>
#include <QPushButton>
#include <QToolButton>

#include <algorithm>

#include "core/psf/figures.h"
#include "core/recipe/psf/optics.h"
#include "core/recipe/psf/sources.h"
#include "ui/model/guidance.h"
#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"
#include "ui/panels/psf_parts.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

enum class Way { File, Model, Beads };

QCheckBox* eachChannelBox(Session& session) {
  return checkBox(
      session, QObject::tr("A file for each channel"),
      {"psf-each", "Choose then sets the PSF of the present channel alone."},
      [&session] { return session.recipe.value().psfs.size() > 1; },
      [&session](bool each) {
        session.recipe.edit([&](Recipe& recipe) {
          recipe.psfs.resize(each ? session.stack().channels : 1, recipe.psfs.front());
        });
      });
}

QCheckBox* asIsBox(Session& session) {
  return checkBox(
      session, QObject::tr("Use as it is"), parameters::kPsfAsIs,
      [&session] { return session.recipe.value().psfAsIs; },
      [&session](bool on) { session.recipe.edit([&](Recipe& recipe) { recipe.psfAsIs = on; }); });
}

QWidget* diameterRow(Session& session) {
  auto* field = new NumberField(parameters::kBeadDiameter);
  field->setPlaceholderText("?");
  field->setFixedWidth(62);
  const auto set = [&session](std::optional<double> diameter) {
    session.recipe.edit([&](Recipe& recipe) { recipe.psfModel.beadDiameter = diameter; });
  };
  QObject::connect(field, &NumberField::entered, field, set);
  QObject::connect(field, &NumberField::emptied, field, [set] { set(std::nullopt); });
  observe(session, field, [&session, field] {
    const std::optional<double> diameter = session.recipe.value().psfModel.beadDiameter;
    field->showValue(diameter, !diameter);
  });
  return labelledRow(QObject::tr("Diameter"),
                     {field, plainLabel(QStringLiteral(u"µm"), "muted"), nullptr});
}

QPushButton* detailsButton(const Session& session) {
  auto* button = new QPushButton(QObject::tr("Details…"));
  button->setObjectName("show-psf-details");
  button->setToolTip(QObject::tr("Larger views, the OTF, how the PSF was made, and the beads"));
  QObject::connect(button, &QPushButton::clicked, button,
                   [&session, button, dialog = QPointer<QDialog>()]() mutable {
                     if (!dialog) {
                       dialog = psfDetails(session, button->window());
                     }
                     dialog->show();
                     dialog->raise();
                   });
  return button;
}

/// A line, unless one PSF serves all depths.
QString depthOnShow(const Session& session) {
  if (!presentPsf(session)->followsDepth()) {
    return {};
  }
  const StackInfo& solved = session.steps.latest()->solverInfo();
  const Optics optics = presentOptics(session).optics;
  const double depth = optics.depth + (planeOfPsf(session) - (solved.extent.z - 1) / 2.0) *
                                          solved.voxelSize.z.value_or(0) * depthOverTravel(optics);
  return QObject::tr("At %1 µm deep").arg(std::max(depth, 0.0), 0, 'f', 1) + '\n';
}

/// Two small views, the widths, and whether the voxels are fine enough.
QWidget* summary(const Session& session) {
  const QString tip = QObject::tr("The PSF as it is used, in %1, on a logarithmic scale.");
  auto* top = new PsfPicture(62, tip.arg("XY"));
  auto* side = new PsfPicture(62, tip.arg("XZ"));
  QLabel* text = wrappingLabel({}, "note");
  text->setObjectName("psf-figures");
  text->setFixedHeight(62);
  observePsf(session, text, [=, &session](const PreparedPsf* psf) {
    top->clear();
    side->clear();
    text->clear();
    if (psf != nullptr) {
      top->showSlice(psf->kernel, 2, drawnPsfVoxelSize(session));
      side->showSlice(psf->kernel, 1, drawnPsfVoxelSize(session));
      const PsfFigures figures = measureFigures(psf->kernel);
      const QString sampling = toQt(judgeSampling(figures));
      text->setText(withTimesSigns(formatWidths(figures)) + '\n' + depthOnShow(session) +
                    sampling.section(':', 0, 0));
      text->setToolTip(QObject::tr("FWHM in X, Y and Z.") + '\n' + sampling);
    }
  });
  return row({top, side, text});
}

QString whatIsMissing(const Session& session) {
  if (const std::string refusal = describeUnmodelled(session.recipe.value(), session.stack());
      !refusal.empty()) {
    return toQt(refusal);
  }
  return QObject::tr("The file does not say, so fill in: %1.")
      .arg(missingForModel(session).join("; "));
}

/// The file's name, or what to do next.
QString describePsf(const Session& session, Way way) {
  const auto& files = session.recipe.value().psfs;
  if (session.deconvolves() && !session.channels.chosen().deconvolves()) {
    return QObject::tr("This channel is not deconvolved, and needs none.");
  }
  if (!files.empty()) {
    const auto place =
        placeOfChannel(files.size(), session.stack(), session.position.frame().channel);
    return pathToQt(files[place.value_or(0)].filename());
  }
  const bool modelled = hasPsf(session.recipe.value(), session.stack());
  if (way == Way::Model) {
    return modelled ? QString() : whatIsMissing(session);
  }
  if (way == Way::Beads) {
    return QObject::tr("Choose a stack of sparse beads, taken like this one, or drop it here.");
  }
  return QObject::tr("Choose the image of a single bead, taken like the stack, or drop it here.") +
         ' ' +
         (modelled ? QObject::tr("Until then the model is used.")
                   : QObject::tr("If you have none, try Model."));
}

class PsfPanel : public Section {
 public:
  PsfPanel(Session& session, const Actions& actions)
      : Section(tr("PSF")),
        session_(session),
        summary_(add(summary(session))),
        name_(add(wrappingLabel())),
        fit_(add(stacked({psfFitControls(session, actions)}))),
        model_(add(psfModelControls(session))),
        diameter_(add(diameterRow(session))),
        each_(add(eachChannelBox(session))),
        asIs_(add(asIsBox(session))),
        choose_(actions.button("choose-psf")),
        details_(detailsButton(session)),
        save_(actions.button("save-psf")) {
    setObjectName("psf-panel");
    addWays();
    for (QPushButton* button : {choose_, details_, save_}) {
      setStyleFlag(button, "small");
    }
    add(row({choose_, details_, save_, nullptr}));
    connect(&session, &Session::stackOpened, this, [this] {
      chosen_.reset();
      lastFiles_.clear();
    });
    observe(session, this, [this] { refresh(); });
  }

 private:
  void addWays() {
    const auto button = [this](Way way, const char* name, const QString& text, const QString& tip) {
      auto* segment = new QToolButton;
      segment->setObjectName(name);
      segment->setText(text);
      segment->setToolTip(tip);
      segment->setCheckable(true);
      segment->setProperty("segment", true);
      connect(segment, &QToolButton::clicked, this, [this, way] { choose(way); });
      return ways_[static_cast<std::size_t>(way)] = segment;
    };
    QWidget* ways = row(
        {button(Way::File, "psf-from-file", tr("File"), tr("A finished PSF, or one bead")),
         button(Way::Model, "psf-from-model", tr("Model"), tr("Generate it from the optics")),
         button(Way::Beads, "psf-from-beads", tr("Beads"), tr("Distil it from a field of beads"))});
    ways->setObjectName("psf-ways");
    ways->layout()->setSpacing(0);
    addToHeading(ways);
  }

  /// The recipe says which, unless it has neither a file nor beads.
  Way way() const {
    const Recipe& recipe = session_.recipe.value();
    if (recipe.psfModel.fromBeads) {
      return Way::Beads;
    }
    if (!recipe.psfs.empty()) {
      return Way::File;
    }
    const bool begun = recipe.psfModel != PsfModelSettings() || hasPsf(recipe, session_.stack());
    return chosen_.value_or(begun ? Way::Model : Way::File);
  }

  void choose(Way way) {
    chosen_ = way == Way::Beads ? std::nullopt : std::optional(way);
    session_.recipe.edit([&](Recipe& recipe) {
      recipe.psfModel.fromBeads = way == Way::Beads;
      if (recipe.method == MethodKind::None && way != Way::File) {
        recipe.method = MethodKind::Deconvolve;
      }
      if (!recipe.psfs.empty()) {
        lastFiles_ = recipe.psfs;
      }
      recipe.psfs = way == Way::Model ? std::vector<std::filesystem::path>() : lastFiles_;
    });
    refresh();
  }

  void refresh() {
    const Way present = way();
    for (std::size_t i = 0; i < ways_.size(); ++i) {
      ways_[i]->setChecked(static_cast<Way>(i) == present);
    }
    const bool hasFile = !session_.recipe.value().psfs.empty();
    const bool exists = hasPsf(session_.recipe.value(), session_.stack());
    name_->setText(wrappable(describePsf(session_, present)));
    name_->setHidden(name_->text().isEmpty());
    const bool isNeeded = !session_.deconvolves() || session_.channels.chosen().deconvolves();
    summary_->setVisible(exists && isNeeded);
    details_->setVisible(exists && isNeeded);
    fit_->setVisible(exists && isNeeded);
    save_->setVisible(exists);
    model_->setVisible(present == Way::Model && isNeeded);
    diameter_->setVisible(present == Way::Beads);
    each_->setVisible(hasFile && session_.stack().channels > 1);
    asIs_->setVisible(hasFile && present == Way::File);
    choose_->setVisible(present != Way::Model);
    setStyleFlag(choose_, "primary", !exists);
  }

  Session& session_;
  std::optional<Way> chosen_;
  std::vector<std::filesystem::path> lastFiles_;
  std::array<QToolButton*, 3> ways_{};
  QWidget* summary_;
  QLabel* name_;
  QWidget* fit_;
  QWidget* model_;
  QWidget* diameter_;
  QCheckBox* each_;
  QCheckBox* asIs_;
  QPushButton* choose_;
  QPushButton* details_;
  QPushButton* save_;
};

}  // namespace

QWidget* psfPanel(Session& session, const Actions& actions) {
  return new PsfPanel(session, actions);
}

}  // namespace limpid::ui
