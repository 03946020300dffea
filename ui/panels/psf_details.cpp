#include <QDialog>
#include <QGridLayout>

#include "core/psf/figures.h"
#include "ui/panels/bindings.h"
#include "ui/panels/psf_parts.h"

namespace limpid::ui {
namespace {

constexpr int kPictureSide = 168;

QWidget* captioned(QWidget* picture, QLabel* caption) {
  auto* holder = new QWidget;
  auto* layout = new QVBoxLayout(holder);
  layout->setContentsMargins({});
  layout->setSpacing(2);
  layout->addWidget(picture);
  layout->addWidget(caption);
  return holder;
}

QWidget* sliceView(const Session& session, int normal) {
  auto* picture = new PsfPicture(kPictureSide, QObject::tr("The middle slice of the PSF."));
  QLabel* caption = plainLabel({}, "note");
  observePsf(session, picture, [=, &session](const PreparedPsf* psf) {
    picture->clear();
    caption->setText(planeName(normal));
    if (psf != nullptr) {
      const Vector3 voxel = drawnPsfVoxelSize(session);
      const auto length = [&](int axis) { return psf->kernel.extent()[axis] * voxel[axis]; };
      picture->showSlice(psf->kernel, normal, voxel);
      caption->setText(QStringLiteral(u"%1 · %2 × %3 %4")
                           .arg(planeName(normal))
                           .arg(length(acrossAxis(normal)), 0, 'f', 1)
                           .arg(length(downAxis(normal)), 0, 'f', 1)
                           .arg(session.steps.latest()->solverInfo().voxelSize.x
                                    ? QStringLiteral(u"µm")
                                    : QStringLiteral("px")));
    }
  });
  return captioned(picture, caption);
}

QWidget* transferView(const Session& session, int normal) {
  auto* picture = new PsfPicture(
      kPictureSide,
      QObject::tr("How strongly each spatial frequency is passed, out to the highest "
                  "that the voxels record. If it is bright at an edge, the voxels are "
                  "too coarse on that axis."));
  observePsf(session, picture, [=](const PreparedPsf* psf) {
    picture->clear();
    if (psf != nullptr) {
      Index3 extent{kPictureSide / 2, kPictureSide / 2, kPictureSide / 2};
      extent[normal] = 1;
      picture->showSlice(transferMagnitude(psf->kernel, extent), normal, {1, 1, 1});
    }
  });
  return captioned(picture, plainLabel(QObject::tr("OTF, %1").arg(planeName(normal)), "note"));
}

QStringList figuresAlong(int axis, const PsfFigures& figures) {
  const auto number = [](std::optional<double> value, int decimals) {
    return value ? QString::number(*value, 'f', decimals) : QString("?");
  };
  const std::optional<bool> fine = isFinelySampled(figures, axis);
  return {number(figures.nanometres[axis], 0), number(figures.voxels[axis], 1),
          !fine   ? "?"
          : *fine ? QObject::tr("yes")
                  : QObject::tr("no")};
}

QWidget* figureTable(const Session& session) {
  auto* table = new QWidget;
  table->setToolTip(QObject::tr("The full width at half maximum. Two voxels should span each."));
  auto* grid = new QGridLayout(table);
  grid->setContentsMargins({});
  grid->setHorizontalSpacing(16);
  const QStringList headings{QObject::tr("FWHM, nm"), QObject::tr("In voxels"),
                             QObject::tr("Fine enough")};
  for (int line = 0; line < headings.size(); ++line) {
    grid->addWidget(plainLabel(headings[line], "muted"), line + 1, 0);
    for (const int axis : kAxes) {
      grid->addWidget(plainLabel(), line + 1, axis + 1, Qt::AlignRight);
    }
  }
  for (const int axis : kAxes) {
    grid->addWidget(plainLabel(QChar('X' + axis), "muted"), 0, axis + 1, Qt::AlignRight);
  }
  grid->setRowStretch(headings.size() + 1, 1);
  observePsf(session, table, [grid](const PreparedPsf* psf) {
    const PsfFigures figures = psf != nullptr ? measureFigures(psf->kernel) : PsfFigures();
    for (const int axis : kAxes) {
      for (int line = 0; const QString& text : figuresAlong(axis, figures)) {
        static_cast<QLabel*>(grid->itemAtPosition(++line, axis + 1)->widget())->setText(text);
      }
    }
  });
  return table;
}

QWidget* allNotes(const Session& session) {
  auto* notes = new NoteList;
  observePsf(session, notes, [notes](const PreparedPsf* psf) {
    notes->setNotes(psf != nullptr ? psf->notes : std::vector<Note>());
  });
  return notes;
}

}  // namespace

QDialog* psfDetails(const Session& session, QWidget* parent) {
  auto* dialog = new QDialog(parent);
  dialog->setObjectName("psf-details");
  dialog->setWindowTitle(QObject::tr("The PSF as it is used"));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  auto* grid = new QGridLayout(dialog);
  grid->setSizeConstraint(QLayout::SetFixedSize);
  for (const int normal : kAxes) {
    grid->addWidget(sliceView(session, normal), 0, 2 - normal);
  }
  grid->addWidget(transferView(session, 2), 1, 0);
  grid->addWidget(transferView(session, 1), 1, 1);
  grid->addWidget(figureTable(session), 1, 2);
  grid->addWidget(
      plainLabel(QObject::tr("Colours are logarithmic, from the peak down to 1 / 10000 of it."),
                 "note"),
      2, 0, 1, 3);
  grid->addWidget(allNotes(session), 3, 0, 1, 3);
  grid->addWidget(beadReview(session), 0, 3, 4, 1);
  return dialog;
}

}  // namespace limpid::ui
