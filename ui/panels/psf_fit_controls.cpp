#include <QCheckBox>
#include <QLabel>
#include <QPushButton>

#include "ui/model/text.h"
#include "ui/panels/bindings.h"
#include "ui/panels/psf_parts.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/section.h"

namespace limpid::ui {

QWidget* psfFitControls(Session& session, const Actions& actions) {
  QPushButton* fit = actions.button("fit-psf");
  setStyleFlag(fit, "small");
  QCheckBox* use = checkBox(
      session, QObject::tr("Use a fit"),
      {"use-fit", "Without this, the PSF is as you and the file state it, and Auto fits nothing."},
      [&session] { return session.recipe.value().fitPsf != false; },
      [&session](bool on) {
        session.recipe.edit(
            [&](Recipe& recipe) { recipe.fitPsf = on ? std::nullopt : std::optional(false); });
      });
  QWidget* controls = row({fit, use, nullptr});
  observe(session, controls, [=, &session] {
    const Recipe& recipe = session.recipe.value();
    // Of a file, there is only something to fit if it is sheared.
    controls->setVisible(recipe.psfs.empty()
                             ? !session.inputs.psfs().empty() || session.inputs.loadingPsfs()
                             : recipe.fitted.deskewAngle || !session.fit.notes().empty() ||
                                   recipe.fitPsf == false);
  });
  return controls;
}

}  // namespace limpid::ui
