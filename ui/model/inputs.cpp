#include "ui/model/inputs.h"

#include "core/job/psf_geometry.h"
#include "ui/picture/sampling.h"

namespace limpid::ui {

Inputs::Inputs() {
  connect(&psfWorker_, &Worker::failed, this,
          [this](const QString& why) { assign(psfProblem_, why); });
  connect(&levelsWorker_, &Worker::failed, this,
          [this](const QString& why) { assign(levelsProblem_, why); });
}

void Inputs::update(const std::shared_ptr<const Source>& file, const FrameStore& seen,
                    const std::vector<Frame>& frames, const Recipe& recipe) {
  updatePsfs({file,
              {.psfs = recipe.psfs,
               .psfAsIs = recipe.psfAsIs,
               .voxelSize = recipe.voxelSize,
               .method = recipe.method,
               .psfModel = recipe.psfModel,
               .psfGeometry = recipe.psfGeometry,
               .before = recipe.before,
               .after = recipe.after}});
  LevelsKey key{
      .source = seen.source(), .backgrounds = recipe.backgrounds, .sampled = seen.browses()};
  if (key.sampled || seen.ready()) {
    for (const Frame frame : frames) {
      key.frames.push_back(key.sampled ? Patch{frame} : *findPatch(seen.picture(), frame));
    }
  }
  updateLevels(key);
}

void Inputs::forgetPsfs() {
  psfKey_ = {};
  emit changed();
}

void Inputs::updatePsfs(const PsfKey& key) {
  if (key == psfKey_) {
    return;
  }
  psfKey_ = key;
  psfs_.clear();
  psfProblem_.clear();
  psfWorker_.abandon();
  if (key.source && key.recipe.method == Method::Deconvolve &&
      hasPsf(key.recipe, key.source->info())) {
    psfWorker_.start([this, key](const Worker::Task& task) {
      task.send([this, psfs = loadSolverPsfs(key.recipe, key.source->info(), task.stop())] {
        assign(psfs_, psfs);
      });
    });
  }
}

void Inputs::updateLevels(const LevelsKey& key) {
  const std::int64_t channels = key.source ? key.source->info().channels : 1;
  if (key == levelsKey_) {
    return;
  }
  if (key.source != levelsKey_.source) {
    meter_ = std::make_shared<LevelMeter>();
  }
  levelsKey_ = key;
  levels_.clear();
  levelsProblem_.clear();
  levelsWorker_.abandon();
  if (key.source && key.backgrounds.size() > 1 && std::ssize(key.backgrounds) != channels) {
    levelsProblem_ = tr("The recipe has %1 backgrounds, but the stack's channels number %2.")
                         .arg(key.backgrounds.size())
                         .arg(channels);
    return;
  }
  levelsWorker_.start([this, key, meter = meter_](const Worker::Task& task) {
    std::vector<Levels> levels;
    const Recipe recipe{.backgrounds = key.backgrounds};
    for (const Patch& patch : key.frames) {
      levels.push_back(
          key.sampled
              ? estimateLevels(*meter, key.source, patch.frame, recipe, task.stop())
              : meter->measure(*key.source, patch.frame, *patch.voxels, recipe, task.stop()));
    }
    task.send([this, levels] { assign(levels_, levels); });
  });
}

std::optional<Levels> Inputs::levels(Frame frame) const {
  const Patch* patch = findPatch(levelsKey_.frames, frame);
  if (patch == nullptr || levels_.empty()) {
    return std::nullopt;
  }
  return levels_[patch - levelsKey_.frames.data()];
}

std::vector<FrameInput> Inputs::frameInputs() const {
  std::vector<FrameInput> inputs;
  const bool needsPsf = psfKey_.recipe.method == Method::Deconvolve;
  for (std::size_t i = 0; i < levels_.size() && !(needsPsf && psfs_.empty()); ++i) {
    const Patch& patch = levelsKey_.frames[i];
    inputs.push_back(
        {patch.voxels, levels_[i], needsPsf ? psfs_.at(patch.frame.channel) : nullptr});
  }
  return inputs;
}

std::vector<Note> Inputs::problems() const {
  std::vector<Note> notes{{Note::Topic::Psf, psfProblem_.toStdString(), true},
                          {Note::Topic::Background, levelsProblem_.toStdString(), true}};
  std::erase_if(notes, [](const Note& note) { return note.text.empty(); });
  return notes;
}

}  // namespace limpid::ui
