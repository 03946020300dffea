#include "ui/model/projected_picture.h"

#include "core/picture/projection.h"

namespace limpid::ui {
namespace {

void addProjections(const Patch& patch, Picture& to, const std::stop_token& stop) {
  Projections all = projectionsOf(*patch.voxels, stop);
  for (const int normal : kAxes) {
    Patch flat{.frame = patch.frame,
               .origin = patch.origin,
               .voxels = std::make_shared<Volume>(std::move(all[normal])),
               .step = patch.step,
               .normal = normal,
               .isBackdrop = patch.isBackdrop};
    flat.origin[normal] = 0;
    to.push_back(std::move(flat));
  }
}

}  // namespace

ProjectedPicture::ProjectedPicture() {
  connect(&worker_, &Worker::finished, this, &Model::changed);
  connect(&worker_, &Worker::failed, this, &Model::failed);
}

void ProjectedPicture::follow(const Picture& picture, const std::vector<Frame>& frames) {
  wanted_.clear();
  isWhole_ = true;
  for (const Frame frame : frames) {
    if (const Patch* patch = findPatch(picture, frame); patch != nullptr && patch->overview) {
      wanted_.push_back(*patch);
    } else if (patch != nullptr) {
      isWhole_ = false;
    }
  }
  if (wanted_.empty() && isWhole_) {
    worker_.abandon();
    done_.clear();
    projected_.clear();
  } else if (isWhole_ && wanted_ != done_ && !worker_.busy()) {
    // Work that is under way goes on, or a stream of previews would let none end.
    start();
  }
}

void ProjectedPicture::start() {
  worker_.start([this, patches = wanted_](const Worker::Task& task) {
    Picture projected;
    for (const Patch& patch : patches) {
      addProjections(patch, projected, task.stop());
    }
    task.send([this, patches, projected] {
      done_ = patches;
      projected_ = projected;
    });
  });
}

}  // namespace limpid::ui
