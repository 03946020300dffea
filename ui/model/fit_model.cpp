#include "ui/model/fit_model.h"

#include "core/quality/fit/psf_fit.h"
#include "core/recipe/options/psf_parameters.h"
#include "core/recipe/psf/geometry.h"

namespace limpid::ui {

FitModel::FitModel(RecipeModel& recipe) : recipe_(recipe) {
  connect(&worker_, &Worker::progressed, this, [this](double part) { assign(progress_, part); });
  connect(&worker_, &Worker::finished, this, &Model::changed);
  connect(&worker_, &Worker::cancelled, this, [this] {
    Recipe shown = recipe_.value();
    shown.fitPsf.reset();
    recipe_.makeDoWith(shown);
  });
  connect(&worker_, &Worker::failed, this, [this](const QString& why) {
    problem_ = why;
    recipe_.amend([](Recipe& own) { own.fitPsf = own.fitPsf == true ? std::nullopt : own.fitPsf; });
  });
}

FitModel::Subject FitModel::subjectOf(const Study& study) {
  Recipe recipe = study.recipe;
  recipe.fitted = {};
  PsfModelSettings& model = recipe.psfModel;
  model.sampleIndex = model.depth = {};
  model.flipZ.reset();
  model.followsDepth = true;
  for (const parameters::Quantity* flaw : parameters::kFlaws) {
    model.*flaw->given = {};
  }
  if (!hasDeskewStep(recipe)) {
    recipe.after.clear();
  }
  Subject subject{study.source, {recipe, study.source->info()}};
  subject.microscope.deconvolved.clear();
  return subject;
}

void FitModel::update(const std::optional<Study>& study) {
  if (!study) {
    worker_.abandon();
    return;
  }
  if (const Subject subject = subjectOf(*study); subject != subject_) {
    // A recipe that came with a new stack keeps its own.
    const bool isStale =
        subject.stack == subject_.stack && isInRecipe() && fit_->found != FittedPsf();
    subject_ = subject;
    fit_.reset();
    problem_.clear();
    worker_.abandon();
    if (isStale) {
      recipe_.amend([](Recipe& recipe) { recipe.fitted = {}; });
      return;
    }
  }
  const bool isRequested = study->recipe.fitPsf == true;
  if (!wantsFit(study->recipe, study->pipeline->solverInfo())) {
    worker_.abandon();
  } else if (fit_ && !isRequested) {
    apply();
  } else if (!busy() && (isRequested || problem_.isEmpty())) {
    start(*study);
  }
}

void FitModel::start(const Study& study) {
  fit_.reset();
  problem_.clear();
  progress_ = 0;
  worker_.start([this, study](const Worker::Task& task) {
    task.send([this, fit = fitPsf({&study, 1}, task.observer())] {
      fit_ = fit;
      apply();
    });
  });
}

void FitModel::apply() {
  recipe_.amend([this](Recipe& recipe) { recipe = withFit(recipe, fit_); });
}

void FitModel::request() {
  recipe_.edit([](Recipe& recipe) { recipe.fitPsf = true; });
}

std::vector<Note> FitModel::notes() const {
  const Recipe& recipe = recipe_.asked();
  if (!problem_.isEmpty()) {
    return {{Note::Topic::Psf, problem_.toStdString(), true}};
  }
  if (!isInRecipe() || busy() || recipe.fitPsf == false) {
    return {};
  }
  if (fit_->basis.empty() && recipe.psfs.empty()) {
    return {{Note::Topic::Psf, "The stack shows too little to fit the PSF to."}};
  }
  return describeFit(*fit_);
}

}  // namespace limpid::ui
