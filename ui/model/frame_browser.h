#pragma once

#include <array>
#include <list>

#include "ui/model/model.h"
#include "ui/picture/level_reader.h"
#include "ui/work/worker.h"

namespace limpid::ui {

/// Shows frames that are too large to hold: a coarse backdrop of each, and the slices in view.
class FrameBrowser : public Model {
 public:
  FrameBrowser();

  /// May be null.
  void setSource(const std::shared_ptr<const Source>& source);
  void want(const std::vector<Frame>& frames);
  void look(const SliceGrid& grid);

  /// For each frame that has its backdrop: that, and then its slabs.
  Picture picture() const;

  /// Whether a backdrop is still missing, or a slice in view.
  bool busy() const;

 private:
  struct Request {
    Frame frame;
    SliceGrid grid;

    bool operator==(const Request&) const = default;
  };
  struct Slab {
    Request request;
    Patch patch;

    bool serves(const Request& wanted) const;
  };

  void readBackdrops();
  void readSlabs();
  void keep(const Slab& slab);
  const Slab* slabFor(const Request& wanted) const;

  std::shared_ptr<const LevelReader> reader_;
  Box whole_;
  std::vector<Frame> frames_;
  std::array<std::optional<SliceGrid>, 3> views_;  ///< By their normals.
  Picture backdrops_;
  std::list<Slab> slabs_;  ///< Those used last come first.
  std::vector<Request> asked_;
  Worker backdropWorker_;
  Worker slabWorker_;
};

}  // namespace limpid::ui
