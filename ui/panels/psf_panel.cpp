#include <QLabel>
#include <QPushButton>

#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/theme.h"
#include "ui/widgets/thumbnail.h"

namespace limpid::ui {
namespace {

/// The central slice of the prepared PSF, with its faint rings brought out.
class PsfThumbnail : public QLabel {
 public:
  PsfThumbnail(const Session& session, int normal) {
    setFixedSize(58, 58);
    setAlignment(Qt::AlignCenter);
    setProperty("thumbnail", true);
    setToolTip(tr("The PSF as it is used, in %1.").arg(normal == 2 ? "XY" : "XZ"));
    connect(&session, &Model::changed, this,
            [this, &session, normal] { refresh(session, normal); });
  }

 private:
  void refresh(const Session& session, int normal) {
    const auto& psfs = session.inputs.psfs();
    const auto psf = psfs.empty() ? nullptr : psfs.at(session.position.frame().channel);
    setVisible(psf != nullptr);
    if (std::exchange(shown_, psf) == psf || !psf) {
      return;
    }
    const auto whole = wholeBox(psf->kernel.extent());
    const auto slice = sliceOf(whole, normal, whole.extent[normal] / 2);
    const Patch patch{{}, slice.origin, std::make_shared<Volume>(crop(psf->kernel, slice))};
    const Tone tone{{0, measureHistogram(*patch.voxels).range.high}, 0.45, ColourMap::Fire};
    setPixmap(thumbnail({.base = {{{patch}, {}, tone}}}, whole, normal, slice.origin[normal],
                        drawnVoxelSize(session), size(), devicePixelRatio()));
  }

  std::shared_ptr<const PreparedPsf> shown_;
};

QString describePsf(const Session& session) {
  const auto& files = session.recipe.value().psfs;
  if (files.empty()) {
    return QObject::tr("Choose the image of a single bead, taken like the stack, or drop it here.");
  }
  const auto channel = static_cast<std::size_t>(session.position.frame().channel);
  QString name = pathToQt(files[std::min(channel, files.size() - 1)].filename());
  if (session.inputs.psfs().empty()) {
    return name;
  }
  const Index3 extent = session.inputs.psfs().at(channel)->kernel.extent();
  return name + '\n' + toQt(formatExtent(extent)).replace('x', u'×');
}

QCheckBox* eachChannelBox(Session& session) {
  return checkBox(
      session, QObject::tr("A file for each channel"),
      {"psf-each", "Choose then sets the PSF of the present channel alone."},
      [&session] { return session.recipe.value().psfs.size() > 1; },
      [&session](bool each) {
        session.recipe.edit([&](Recipe& recipe) {
          recipe.psfs.resize(each ? session.stack().channels : 1, recipe.psfs.front());
        });
      });
}

}  // namespace

QWidget* psfPanel(Session& session, const Actions& actions) {
  auto* section = new Section(QObject::tr("PSF"));
  section->setObjectName("psf-panel");
  QPushButton* choose = actions.button("choose-psf");
  section->addToHeading(choose);
  QLabel* name = wrappingLabel();
  section->add(row({new PsfThumbnail(session, 2), new PsfThumbnail(session, 1), name}));
  section->add(noteList(session, Note::Topic::Psf));
  QCheckBox* each = section->add(eachChannelBox(session));
  QCheckBox* asIs = section->add(checkBox(
      session, QObject::tr("Use as it is"), parameters::kPsfAsIs,
      [&session] { return session.recipe.value().psfAsIs; },
      [&session](bool on) { session.recipe.edit([&](Recipe& recipe) { recipe.psfAsIs = on; }); }));
  observe(session, section, [=, &session] {
    const bool chosen = !session.recipe.value().psfs.empty();
    name->setText(wrappable(describePsf(session)));
    setStyleFlag(choose, "primary", !chosen);
    each->setVisible(chosen && session.stack().channels > 1);
    asIs->setVisible(chosen);
  });
  return section;
}

}  // namespace limpid::ui
