#include "ui/model/control_names.h"

#include <map>

#include "core/base/controls.h"

namespace limpid::ui {

void nameControlsForTheWindow() {
  nameControlsWith([](std::string_view key) {
    static const std::map<std::string_view, std::string> kControls{
        {"axes", "Read as"},
        {"for-channel", "its Deconvolve tick"},
        {"iterations", "Iterations, in Settings"},
        {"model", "Kind, in the PSF panel"},
        {"deskew", "Deskew, under Steps"},
        {"mosaic-tiles", "Read as"},
        {"names", "Read as"},
        {"series", "File > Choose Series"},
        {"plain", "Open As"},
        {"voxel-size", "Voxel, in the Stack panel"},
        {"psf", "File, in the PSF panel"},
        {"psf-beads", "Beads, in the PSF panel"},
        {"uint16", "\"16-bit\""},
        {"overwrite", "\"Overwrite\""},
        {"pattern", "the queue's Pattern"}};
    return kControls.contains(key) ? kControls.at(key) : std::string(key);
  });
}

}  // namespace limpid::ui
