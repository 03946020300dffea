#include "ui/model/scene.h"

#include <algorithm>
#include "core/recipe/voxel_checks.h"

namespace limpid::ui {
namespace {

Scene rawScene(const Session& session) {
  const bool moved = session.raw.source() != session.file();
  return {{layersOf(session, slicedPictures(session).raw, Side::Raw)},
          {session.lacksRaw() ? QObject::tr("Result, without its raw stack")
           : moved            ? QObject::tr("Raw, in the result's geometry")
                              : QObject::tr("Raw")}};
}

Caption resultCaption(const Session& session) {
  const Shown& shown = session.shown();
  const Preview& preview = session.preview.of(shown.channel);
  const int goal = preview.goal().iteration;
  const QString name = shown.kind == Shown::Kind::Final   ? QObject::tr("Result")
                       : shown.kind == Shown::Kind::Rough ? QObject::tr("Rough preview")
                                                          : QObject::tr("Preview");
  if (shown.outOfDate) {
    return {QObject::tr("%1 · out of date").arg(name), true};
  }
  const bool rough = shown.kind == Shown::Kind::Rough;
  if (shown.kind != Shown::Kind::Final && shown.iteration < goal) {
    return {QObject::tr("%1 · iteration %2 of %3").arg(name).arg(shown.iteration).arg(goal),
            rough || !preview.busy()};
  }
  if (rough) {
    return {QObject::tr("%1 · refining, %2 of %3").arg(name).arg(preview.reached()).arg(goal),
            true};
  }
  const ChannelSettings& chosen = session.channels.chosen();
  if (session.channels.method() == MethodKind::None) {
    return {QObject::tr("%1 · steps only").arg(name)};
  }
  const QString done = chosen.isLeftAlone() ? QObject::tr("left alone")
                                            : summarise({.iterations = chosen.iterations});
  if (session.channels.linked() && !chosen.isLeftAlone()) {
    return {name + " · " + done};
  }
  return {QObject::tr("%1 · channel %2: %3")
              .arg(name)
              .arg(session.position.frame().channel + 1)
              .arg(done)};
}

Scene resultScene(const Session& session) {
  Scene scene = rawScene(session);
  if (session.lacksRaw()) {
    return scene;
  }
  if (const Picture& picture = slicedPictures(session).result;
      findPatch(picture, session.position.frame()) != nullptr) {
    scene.look.cover = layersOf(session, picture, Side::Result);
    scene.caption = resultCaption(session);
    if (session.comparison.projects() && !session.resultProjection.isCurrent()) {
      scene.caption = {QObject::tr("Projection · out of date"), true};
    }
  } else if (!session.steps.problem().isEmpty()) {
    scene.caption = {QObject::tr("Raw · the steps do not suit this stack"), true};
  } else if (session.lacksPsf()) {
    scene.caption = {QObject::tr("Raw · choose a PSF to deconvolve"), true};
  } else {
    scene.caption = {QObject::tr("Raw · no preview yet"), true};
  }
  return scene;
}

Scene residualScene(const Session& session) {
  Scene scene = rawScene(session);
  const Frame frame = session.position.frame();
  const Patch* patch = findPatch(session.shown().residual, frame);
  if (patch == nullptr) {
    scene.caption = {QObject::tr("Raw · no residual yet"), true};
    return scene;
  }
  const Limits usable = patch->histogram->usable;
  const double reach = std::max(-usable.low, usable.high);
  scene.look.cover = {{{*patch}, frame, {.limits = {-reach, reach}, .map = ColourMap::Signed}}};
  scene.caption = resultCaption(session);
  scene.caption.text = QObject::tr("Residual, blue −%1 to red +%1").arg(formatValue(reach)) +
                       (scene.caption.doubtful ? " · " + scene.caption.text : QString());
  return scene;
}

}  // namespace

std::vector<Layer> layersOf(const Session& session, const Picture& picture, Side side) {
  std::vector<Layer> layers;
  for (const Frame frame : session.position.visibleFrames()) {
    layers.push_back({picture, frame, session.contrast.tone(side, frame.channel)});
    std::erase_if(layers.back().picture, [&](const Patch& patch) { return patch.frame != frame; });
  }
  return layers;
}

SlicedPictures slicedPictures(const Session& session) {
  static const Picture kNone;
  if (session.comparison.projects()) {
    return {session.rawProjection.picture(), session.resultProjection.picture(),
            session.pinProjection.picture()};
  }
  const std::optional<std::size_t> pinned = session.comparison.reference();
  return {session.raw.picture(), session.shown().picture,
          pinned ? session.comparison.candidates()[*pinned].picture : kNone};
}

std::optional<double> shownValueAt(const Session& session, const Picture& picture, int normal,
                                   Index3 at) {
  const Frame frame = session.position.frame();
  if (!session.comparison.projects()) {
    return valueAt(picture, frame, at);
  }
  at[normal] = 0;
  const Patch* patch = findSlice(picture, frame, normal, 0);
  return patch != nullptr && !patch->isReduced() && patch->box().contains(at)
             ? std::optional(patch->voxels->valueAt(at - patch->origin))
             : std::nullopt;
}

VoxelSize trustedVoxelSize(const Session& session) {
  return hasPlaceholderPixels(session.stack(), session.recipe.value())
             ? VoxelSize()
             : session.shownStack().voxelSize;
}

Scene mainScene(const Session& session) {
  const ViewMode mode = session.comparison.shownMode();
  return mode == ViewMode::Raw        ? rawScene(session)
         : mode == ViewMode::Residual ? residualScene(session)
                                      : resultScene(session);
}

Scene referenceScene(const Session& session) {
  Scene scene = rawScene(session);
  if (const auto index = session.comparison.reference()) {
    const Candidate& candidate = session.comparison.candidates()[*index];
    const Patch* patch = findPatch(candidate.picture, session.position.frame());
    const bool here = patch != nullptr && patch->box().contains(session.position.crosshair());
    scene.look.cover = layersOf(session, slicedPictures(session).pin, Side::Result);
    scene.caption = {here ? candidate.name : QObject::tr("%1 lies elsewhere").arg(candidate.name),
                     !here};
  }
  return scene;
}

Vector3 drawnVoxelSize(const Session& session) {
  return drawnVoxelSize(session.shownStack().voxelSize);
}

Vector3 drawnPsfVoxelSize(const Session& session) {
  return drawnVoxelSize(session.hasStack() ? session.steps.latest()->solverInfo().voxelSize
                                           : VoxelSize());
}

QString lengthUnit(const Session& session) {
  return session.shownStack().voxelSize.x ? QStringLiteral("µm") : QStringLiteral("px");
}

}  // namespace limpid::ui
