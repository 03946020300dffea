#include "ui/panels/psf_parts.h"

#include <cmath>

#include "core/psf/light.h"
#include "ui/widgets/thumbnail.h"

namespace limpid::ui {

std::shared_ptr<const PreparedPsf> presentPsf(const Session& session) {
  const PreparedPsfs& psfs = session.inputs.psfs();
  return psfs.empty() ? nullptr : psfs.at(session.position.frame().channel);
}

void observePsf(const Session& session, const QObject* observer,
                const std::function<void(const PreparedPsf*)>& refresh) {
  auto shown = std::make_shared<std::optional<std::shared_ptr<const PreparedPsf>>>();
  observe(session, observer, [&session, shown, refresh] {
    const std::shared_ptr<const PreparedPsf> psf = presentPsf(session);
    if (!*shown || (**shown != psf && (psf || !session.inputs.loadingPsfs()))) {
      *shown = psf;
      refresh(psf.get());
    }
  });
}

PsfPicture::PsfPicture(int side, const QString& tip) {
  setFixedSize(side, side);
  setAlignment(Qt::AlignCenter);
  setProperty("thumbnail", true);
  setToolTip(tip);
}

void PsfPicture::showSlice(const Volume& volume, int normal, Vector3 voxelSize) {
  constexpr double kDecades = 4;
  const auto whole = wholeBox(volume.extent());
  const auto slice = sliceOf(whole, normal, whole.extent[normal] / 2);
  const auto levels = std::make_shared<Volume>(crop(volume, slice));
  const float brightest = brightestValue(*levels);
  for (float& value : levels->voxels()) {
    value = std::log10(value / brightest);
  }
  const Layer layer{{{{}, slice.origin, levels}}, {}, {{-kDecades, 0}, 1, ColourMap::Fire}};
  setPixmap(thumbnail({.base = {layer}}, whole, normal, slice.origin[normal], voxelSize, size(),
                      devicePixelRatio()));
}

}  // namespace limpid::ui
