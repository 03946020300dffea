#include "ui/model/inputs.h"

namespace limpid::ui {

Inputs::Inputs() {
  connect(&psfWorker_, &Worker::failed, this,
          [this](const QString& why) { assign(psfProblem_, why); });
  connect(&levelsWorker_, &Worker::failed, this,
          [this](const QString& why) { assign(levelsProblem_, why); });
}

void Inputs::update(const FrameStore& raw, const std::vector<Frame>& frames, const Recipe& recipe) {
  Recipe forPsfs{.psfs = recipe.psfs, .psfAsIs = recipe.psfAsIs, .voxelSize = recipe.voxelSize};
  forPsfs.psfModel = recipe.psfModel;
  updatePsfs({raw.source(), forPsfs});
  LevelsKey key{.backgrounds = recipe.backgrounds};
  if (raw.ready()) {
    for (const Frame frame : frames) {
      key.frames.push_back(*findPatch(raw.picture(), frame));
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
  if (key.source != psfKey_.source) {
    meter_ = std::make_shared<LevelMeter>();
  }
  psfKey_ = key;
  psfs_.clear();
  psfProblem_.clear();
  psfWorker_.abandon();
  if (key.source && hasPsf(key.recipe, key.source->info())) {
    psfWorker_.start([this, key](const Worker::Task& task) {
      task.send([this, psfs = loadPsfs(key.recipe, key.source->info(), task.stop())] {
        assign(psfs_, psfs);
      });
    });
  }
}

void Inputs::updateLevels(const LevelsKey& key) {
  const std::int64_t channels = psfKey_.source ? psfKey_.source->info().channels : 1;
  if (key == levelsKey_) {
    return;
  }
  levelsKey_ = key;
  levels_.clear();
  levelsProblem_.clear();
  levelsWorker_.abandon();
  if (key.backgrounds.size() > 1 && std::ssize(key.backgrounds) != channels) {
    levelsProblem_ = tr("The recipe has %1 backgrounds, but the stack's channels number %2.")
                         .arg(key.backgrounds.size())
                         .arg(channels);
    return;
  }
  levelsWorker_.start(
      [this, key, meter = meter_, source = psfKey_.source](const Worker::Task& task) {
        std::vector<Levels> levels;
        for (const Patch& patch : key.frames) {
          levels.push_back(meter->measure(*source, patch.frame, *patch.voxels,
                                          {.backgrounds = key.backgrounds}, task.stop()));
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
  for (std::size_t i = 0; i < levels_.size() && !psfs_.empty(); ++i) {
    const Patch& patch = levelsKey_.frames[i];
    inputs.push_back({patch.voxels, levels_[i], psfs_.at(patch.frame.channel)});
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
