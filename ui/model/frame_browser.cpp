#include "ui/model/frame_browser.h"

#include <QElapsedTimer>
#include <algorithm>
#include <ranges>
#include <utility>

namespace limpid::ui {
namespace {

constexpr std::int64_t kMostSlabBytes = std::int64_t{512} << 20;

/// A thinned backdrop is read again with more planes, for as long as that stays quick.
constexpr std::array kBackdropPlanes{1, 6, 24, 96};
constexpr int kMostMillisecondsToGoOn = 8000;

}  // namespace

bool FrameBrowser::Slab::serves(const Request& wanted) const {
  const SliceGrid& grid = wanted.grid;
  const auto isSharp = [&](int axis) { return patch.step[axis] <= grid.stride[axis]; };
  return request.frame == wanted.frame && request.grid.normal == grid.normal &&
         isSharp(acrossAxis(grid.normal)) && isSharp(downAxis(grid.normal)) &&
         (patch.box().contains(grid.box) || request.grid.box.contains(grid.box));
}

FrameBrowser::FrameBrowser() {
  for (const Worker* worker : {&backdropWorker_, &slabWorker_}) {
    connect(worker, &Worker::finished, this, &Model::changed);
    connect(worker, &Worker::failed, this, &Model::changed);
    connect(worker, &Worker::failed, this, &Model::failed);
  }
}

void FrameBrowser::setSource(const std::shared_ptr<const Source>& source) {
  backdropWorker_.abandon();
  slabWorker_.abandon();
  reader_ = source ? std::make_shared<LevelReader>(source) : nullptr;
  whole_ = source ? wholeBox(source->info().extent) : Box();
  frames_.clear();
  views_ = {};
  backdrops_.clear();
  slabs_.clear();
  asked_.clear();
}

void FrameBrowser::want(const std::vector<Frame>& frames) {
  frames_ = frames;
  std::erase_if(backdrops_,
                [&](const Patch& patch) { return std::ranges::count(frames, patch.frame) == 0; });
  readBackdrops();
  readSlabs();
}

void FrameBrowser::look(const SliceGrid& grid) {
  const auto view = whole_.contains(grid.box) ? std::optional(grid) : std::nullopt;
  if (std::exchange(views_[grid.normal], view) != view) {
    readSlabs();
    emit changed();
  }
}

void FrameBrowser::readBackdrops() {
  backdropWorker_.start([this, reader = reader_, frames = frames_](const Worker::Task& task) {
    for (const int planes : kBackdropPlanes) {
      QElapsedTimer clock;
      clock.start();
      Picture backdrops;
      for (const Frame frame : frames) {
        backdrops.push_back(reader->backdrop(frame, planes, task.stop()));
      }
      task.send([this, backdrops] { assign(backdrops_, backdrops); });
      if (!reader->thinsPlanes(planes) || clock.hasExpired(kMostMillisecondsToGoOn)) {
        return;
      }
    }
  });
}

void FrameBrowser::readSlabs() {
  std::vector<Request> missing;
  for (const auto& view : std::views::reverse(views_)) {
    for (std::size_t i = 0; view && i < frames_.size(); ++i) {
      const Request wanted{frames_[i], *view};
      const auto kept =
          std::ranges::find_if(slabs_, [&](auto& slab) { return slab.serves(wanted); });
      if (kept == slabs_.end()) {
        missing.push_back(wanted);
      } else {
        slabs_.splice(slabs_.begin(), slabs_, kept);
      }
    }
  }
  const auto isAsked = [&](const Request& each) { return std::ranges::count(asked_, each) > 0; };
  if (std::ranges::all_of(missing, isAsked)) {
    return;
  }
  asked_ = missing;
  slabWorker_.start([this, reader = reader_, missing](const Worker::Task& task) {
    for (const Request& request : missing) {
      task.send([this, slab = Slab{request, reader->slab(request.frame, request.grid,
                                                         task.stop())}] { keep(slab); });
    }
  });
}

void FrameBrowser::keep(const Slab& slab) {
  std::erase(asked_, slab.request);
  slabs_.push_front(slab);
  std::int64_t bytes = 0;
  std::size_t count = 0;
  slabs_.remove_if([&](const Slab& each) {
    bytes += std::ssize(each.patch.voxels->bytes());
    return ++count > views_.size() * frames_.size() && bytes > kMostSlabBytes;
  });
  emit changed();
}

// Until the right one has been read, any with a part of the same slice is better than none.
const FrameBrowser::Slab* FrameBrowser::slabFor(const Request& wanted) const {
  const Slab* partial = nullptr;
  for (const Slab& slab : slabs_) {
    if (slab.serves(wanted)) {
      return &slab;
    }
    if (partial == nullptr && slab.request.frame == wanted.frame &&
        slab.request.grid.normal == wanted.grid.normal &&
        !intersection(slab.patch.box(), wanted.grid.box).empty()) {
      partial = &slab;
    }
  }
  return partial;
}

Picture FrameBrowser::picture() const {
  Picture picture;
  for (const Patch& backdrop : backdrops_) {
    const std::size_t first = picture.size();
    picture.push_back(backdrop);
    for (const auto& view : views_) {
      const Slab* slab = view ? slabFor({backdrop.frame, *view}) : nullptr;
      if (slab == nullptr) {
        continue;
      }
      picture.push_back(slab->patch);
      // Averaging dims small things, so a close view needs the histogram of what it shows.
      if (slab->patch.histogram && view->box != sliceOf(whole_, 2, view->box.origin.z)) {
        picture[first].histogram = slab->patch.histogram;
      }
    }
  }
  return picture;
}

bool FrameBrowser::busy() const {
  return slabWorker_.busy() || (backdropWorker_.busy() && backdrops_.size() < frames_.size());
}

}  // namespace limpid::ui
