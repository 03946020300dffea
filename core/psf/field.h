#pragma once

#include <vector>

#include "core/base/observer.h"
#include "core/image/volume.h"

namespace limpid {

/// The part of a PSF file that a camera recorded. Deskewing, registration, padding and dropped
/// planes fill the rest with zeros.
class Field {
 public:
  /// All of the file.
  explicit Field(Index3 extent) : extent_(extent), box_(wholeBox(extent)) {}

  /// Without the exact zeros, and the dim rim that interpolation leaves next to them. All of the
  /// file if the zeros may be true darkness: the other voxels do not scatter about a level.
  static Field withoutZeros(const Volume& psf);

  bool isWhole() const { return fill_.empty(); }
  bool isFill(Index3 at) const { return !isWhole() && fill_[linearIndex(at, extent_)]; }

  /// Around the field in X and Y, and through all planes.
  const Box& box() const { return box_; }

  /// Sets the fill to zero in the finished `psf`, with a warning if it cuts into the bead.
  void clearFill(Volume& psf, std::vector<Note>& notes) const;

 private:
  Index3 extent_;
  Box box_;
  std::vector<bool> fill_;
};

}  // namespace limpid
