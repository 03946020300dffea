#include "ui/window/remedies.h"

#include "core/recipe/first_step.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/options/psf_parameters.h"
#include "core/steps/kinds/deskew.h"
#include "ui/model/step_edits.h"
#include "ui/model/text.h"
#include "ui/window/file_commands.h"

namespace limpid::ui {
namespace {

Remedy solverRemedy(const QString& label, Session& session, const ChannelEdits::Change& change) {
  return {label, [&session, change] { session.channels.edit(change); }};
}

Remedy recipeRemedy(const QString& label, Session& session, const ChannelEdits::Change& change) {
  return {label, [&session, change] { session.recipe.edit(change); }};
}

Remedy controlRemedy(const QString& label, const QString& control, const CommandTargets& t) {
  return {label, [&t, control] { t.showControl(control); }};
}

void deskewAsStated(Recipe& recipe, const ScanPath& scan) {
  step::Deskew* deskew = firstStep<step::Deskew>(recipe);
  if (deskew == nullptr) {
    deskew = insertInOrder(recipe.after, step::Deskew()).as<step::Deskew>();
  }
  deskew->angle = scan.sheetAngle.value_or(0);
  deskew->axis = step::Deskew::kAxisOfFile;
}

Remedy iterationsRemedy(const Advice& advice, const CommandTargets& t) {
  if (advice.topic != Note::Topic::Solver) {
    return controlRemedy(QObject::tr("Set iterations"), advice.setting, t);
  }
  const bool sharpens = t.session.channels.chosen().solver.backProjector != BackProjector::Adjoint;
  const int iterations = sharpens ? 3 : kPreconditionedIterations;
  return solverRemedy(QObject::tr("Use %1 iterations").arg(iterations), t.session,
                      [=](Recipe& recipe) { recipe.iterations = iterations; });
}

Remedy voxelSizeRemedy(const CommandTargets& t) {
  const VoxelSize stated = t.session.stack().voxelSize;
  if (stated.x && stated.y && stated.z && t.session.voxelSize() != stated) {
    return recipeRemedy(QObject::tr("Use the file's"), t.session,
                        [](Recipe& recipe) { recipe.voxelSize = {}; });
  }
  return controlRemedy(QObject::tr("Set the voxel size"), "voxel-size-x", t);
}

std::optional<Remedy> remedyByKey(const Advice& advice, const CommandTargets& t) {
  using namespace parameters;
  Session& session = t.session;
  const std::string key = advice.setting.toStdString();
  if (key == kKeptSettingsKey) {
    return Remedy{QObject::tr("Start afresh"), [&session] {
                    session.recipe.replace(session.kept().without(session.recipe.asked()));
                  }};
  }
  if (key == kRawStackKey) {
    return Remedy{QObject::tr("Find the raw stack…"), [&t] { t.files.chooseRawStack(); }};
  }
  if (key == kPlaneAxes.name || key == kNames.name) {
    return Remedy{QObject::tr("Read as…"), [&t] { t.files.changeReading(); }};
  }
  if (key == kSeries.name) {
    return Remedy{QObject::tr("Choose a series…"), [&t] { t.files.chooseSeries(); }};
  }
  if (key == step::Deskew::kName) {
    return recipeRemedy(QObject::tr("Deskew as stated"), session, [&session](Recipe& recipe) {
      deskewAsStated(recipe, session.stack().scan);
    });
  }
  if (key == kWeight.name) {
    return solverRemedy(QObject::tr("Weaken them"), session, [](Recipe& recipe) {
      for (Regulariser& term : recipe.solver.regularisers) {
        term.weight /= 4;
      }
    });
  }
  if (key == kAcceleration.name) {
    return solverRemedy(QObject::tr("Use momentum"), session, [](Recipe& recipe) {
      recipe.solver.acceleration = Acceleration::Momentum;
    });
  }
  if (key == kIterations.name) {
    return iterationsRemedy(advice, t);
  }
  if (key == kVoxelSize.name) {
    return voxelSizeRemedy(t);
  }
  const auto* quantity = std::ranges::find(kQuantities, key, &Quantity::name);
  const QString noun = quantity != kQuantities.end() ? toQt((*quantity)->noun)
                       : key == kModel.name          ? QObject::tr("kind")
                                                     : advice.setting;
  return key.empty() || key == kPsf.name
             ? std::nullopt
             : std::optional(controlRemedy(QObject::tr("Set the %1").arg(noun), advice.setting, t));
}

}  // namespace

std::optional<Remedy> remedyOf(const Advice& advice, const CommandTargets& t) {
  std::optional<Remedy> remedy = remedyByKey(advice, t);
  if (remedy || advice.gravity == Advice::Gravity::Informs) {
    return remedy;
  }
  const Recipe& recipe = t.session.recipe.value();
  if (advice.topic == Note::Topic::Psf &&
      (!recipe.psfs.empty() || advice.setting == toQt(parameters::kPsf.name))) {
    return Remedy{QObject::tr("Choose a PSF…"), [&t] { t.files.choosePsf(); }};
  }
  if (advice.topic == Note::Topic::Psf) {
    return controlRemedy(QObject::tr("Show the optics"), toQt(parameters::kAperture.name), t);
  }
  if (advice.topic == Note::Topic::VoxelSize) {
    return controlRemedy(QObject::tr("Check the voxel size"), "voxel-size-x", t);
  }
  if (advice.topic == Note::Topic::Steps) {
    return controlRemedy(QObject::tr("Show the steps"), "add-step", t);
  }
  return std::nullopt;
}

}  // namespace limpid::ui
