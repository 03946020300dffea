#include "ui/model/guidance.h"

#include <QRegularExpression>

#include <algorithm>
#include <iterator>

#include "core/base/errors.h"
#include "core/recipe/advice/advice.h"
#include "core/recipe/advice/camera_advice.h"
#include "core/recipe/options/parameters.h"
#include "core/recipe/psf/optics.h"
#include "core/recipe/psf/sources.h"
#include "core/recipe/resolve.h"
#include "ui/model/text.h"

namespace limpid::ui {
namespace {

using Gravity = Advice::Gravity;
using NoteTopic = Note::Topic;

/// The headline is the first sentence, or what stands before the colon of a long one.
Advice adviceFrom(const Note& note, Gravity gravity) {
  constexpr qsizetype kShortest = 24;
  constexpr qsizetype kLongest = 100;
  const QString text = toQt(note.text);
  static const QRegularExpression kChannelAlone(R"(^Channel \d+( \(.*?\))?\. )");
  qsizetype end = text.indexOf(". ", kChannelAlone.match(text).capturedLength());
  end = end < 0 ? text.size() : end;
  if (const qsizetype colon = text.indexOf(": ", kShortest); end > kLongest && colon > 0) {
    end = std::min(end, colon);
  }
  QString detail = text.mid(end + 2);
  return {gravity, note.topic, end < text.size() ? text.left(end) + '.' : text,
          detail.replace(0, 1, detail.left(1).toUpper()), toQt(note.setting)};
}

std::vector<Note> obstacles(const Session& session) {
  std::vector<Note> notes = session.inputs.problems();
  const auto add = [&](NoteTopic topic, const QString& text, std::string_view setting = {}) {
    if (!text.isEmpty()) {
      notes.push_back({topic, text.toStdString(), true, setting});
    }
  };
  try {
    resolve(session.recipe.value(), session.steps.latest()->solverInfo());
  } catch (const UsageError& misfit) {
    add(NoteTopic::Stack, toQt(misfit.what()));
  }
  if (session.lacksPsf()) {
    const Recipe& recipe = session.recipe.value();
    const auto missing = missingOptics(recipe, session.stack());
    const bool isBegun =
        recipe.psfModel != PsfModelSettings() || session.stack().objective.numericalAperture;
    add(NoteTopic::Psf,
        QObject::tr("There is no PSF yet. Choose a measured one or beads, or fill in the model."),
        isBegun && !recipe.psfModel.fromBeads && !missing.empty() ? missing.front()->name
                                                                  : parameters::kPsf.name);
  }
  add(NoteTopic::Steps, session.steps.problem());
  add(NoteTopic::Device, session.preview.problem());
  if (session.automatic.refused()) {
    add(NoteTopic::Quality, toQt(session.automatic.notes().front().text),
        parameters::kIterations.name);
  }
  add(NoteTopic::Device, session.plan.problem(), "memory");
  return notes;
}

std::vector<Note> notesOnSettings(const Session& session) {
  std::vector<Note> notes = session.microscopes.notes();
  const auto add = [&](const std::vector<Note>& more) {
    notes.insert(notes.end(), more.begin(), more.end());
  };
  if (session.lacksRaw()) {
    add({{NoteTopic::Stack,
          "This is a result, and its raw stack was not found. To work on the result itself, use "
          "File > Open As.",
          true, kRawStackKey}});
  }
  if (const QStringList kept = session.kept().namesIn(session.recipe.asked()); !kept.empty()) {
    add({{NoteTopic::Stack,
          QObject::tr("Kept from the last stack: %1. That was %2.")
              .arg(kept.join(", "), session.kept().from())
              .toStdString(),
          true, kKeptSettingsKey}});
  }
  add(session.stack().notes);
  add(describeRecipe(session.recipe.value(), session.stack(), session.channels.all()));
  add(describeSolver(
      session.channels.chosen(), session.box.box() != wholeBox(session.shownStack().extent),
      session.isReviewing() ||
          std::ranges::count(session.recipe.leftToAuto(), session.position.frame().channel) > 0));
  if (session.steps.current()) {
    add(describeSteps(*session.steps.current(), session.channels.all()));
  }
  add(session.fit.notes());
  if (const Recipe& recipe = session.recipe.value();
      recipe.psfs.empty() && recipe.fitPsf != false && recipe.fitted.optics != PsfModelSettings()) {
    add({{NoteTopic::Psf,
          "Fitted numbers, in blue, describe the blur. They are no measurement of the sample."}});
  }
  if (!session.isReviewing()) {
    add(session.automatic.notes());
  }
  add(session.plan.notes());
  return notes;
}

std::vector<Note> notesOnVolume(const Session& session) {
  const ChannelSettings& settings = session.channels.chosen();
  const Frame frame = session.position.frame();
  std::vector<Note> notes;
  const auto add = [&](const std::vector<Note>& more) {
    notes.insert(notes.end(), more.begin(), more.end());
  };
  if (!session.inputs.psfs().empty() && settings.deconvolves()) {
    const PreparedPsf& psf = *session.inputs.psfs().at(frame.channel);
    add(psf.notes);
    // A model's values are in its fields, and the fit may be about to find what is guessed.
    if (session.recipe.value().psfs.empty()) {
      std::erase_if(notes, [&](const Note& note) { return !note.warning || session.fit.busy(); });
    }
    add(describeSampling(psf.kernel));
  }
  if (const auto levels = session.inputs.levels(frame); levels && !settings.isLeftAlone()) {
    add(describeLevels(*levels, settings, true));
    // The detector's numbers are in their fields already.
    std::erase(notes, Note{NoteTopic::Background, describeDetector(*levels)});
    if (session.inputs.levelsAreSampled()) {
      add({{NoteTopic::Background,
            "The preview estimates the background from a sample. The stack is too large to hold; "
            "the full job measures all of it."}});
    }
  }
  return notes;
}

/// Of the volumes that are not on show. A job says "Channel 2. " before what a preview says.
std::vector<Note> warningsOfJob(const Session& session, const std::vector<Note>& onShow) {
  constexpr std::size_t kMost = 12;
  std::vector<Note> notes;
  for (const Note& note : session.result.notes()) {
    const auto isSame = [&](const Note& other) { return note.text.ends_with(other.text); };
    if (note.warning && session.stack().frameCount() > 1 && std::ranges::none_of(onShow, isSame)) {
      notes.push_back(note);
    }
  }
  if (notes.size() > kMost + 1) {
    notes[kMost] = {
        NoteTopic::Stack,
        QObject::tr("The last job had %1 more warnings.").arg(notes.size() - kMost).toStdString(),
        true};
    notes.resize(kMost + 1);
  }
  return notes;
}

/// A wrong geometry or PSF spoils everything; a wrong level or setting spoils less.
std::ptrdiff_t rankOf(NoteTopic topic) {
  using enum Note::Topic;
  constexpr std::array kOrder{Stack, VoxelSize, Psf, Steps, Background, Solver, Quality, Device};
  return std::ranges::find(kOrder, topic) - kOrder.begin();
}

}  // namespace

std::vector<Advice> adviceOn(const Session& session) {
  std::vector<Advice> all;
  if (!session.hasStack()) {
    return all;
  }
  const auto add = [&](const std::vector<Note>& notes, Gravity ofWarnings) {
    for (const Note& note : notes) {
      const Advice advice = adviceFrom(note, note.warning ? ofWarnings : Gravity::Informs);
      if (std::ranges::none_of(all, [&](const Advice& told) {
            return told.headline == advice.headline && told.detail == advice.detail;
          })) {
        all.push_back(advice);
      }
    }
  };
  std::vector<Note> onShow = notesOnSettings(session);
  std::ranges::copy(notesOnVolume(session), std::back_inserter(onShow));
  add(obstacles(session), Gravity::StopsTheJob);
  add(onShow, Gravity::MayMislead);
  if (session.resultIsCurrent()) {
    add(warningsOfJob(session, onShow), Gravity::MayMislead);
  }
  std::ranges::stable_sort(
      all, {}, [](const Advice& each) { return std::pair(each.gravity, rankOf(each.topic)); });
  return all;
}

QStringList missingForModel(const Session& session) {
  const Recipe& recipe = session.recipe.value();
  const StackInfo& stack = session.stack();
  QStringList nouns;
  for (const parameters::Parameter* parameter : missingOptics(recipe, stack)) {
    if (parameter == &parameters::kVoxelSize || parameter == &parameters::kModel) {
      nouns << (parameter == &parameters::kModel ? QObject::tr("the kind")
                                                 : QObject::tr("the voxel size (above)"));
      continue;
    }
    const auto* quantity = static_cast<const parameters::Quantity*>(parameter);
    const std::vector<bool> needed = channelsNeedingPsf(recipe, stack);
    QStringList channels;
    for (int channel = 0; const FoundOptics& found : findOptics(recipe, stack)) {
      if (needed[channel++] && found.origins.contains(quantity) &&
          found.origins.at(quantity) == Origin::Missing) {
        channels << QString::number(channel);
      }
    }
    const bool isOfDye = quantity == &parameters::kEmission || quantity == &parameters::kExcitation;
    nouns << toQt(quantity->noun) + (!isOfDye || stack.channels == 1
                                         ? QString()
                                         : (channels.size() > 1 ? QObject::tr(" of channels ")
                                                                : QObject::tr(" of channel ")) +
                                               channels.join(", "));
  }
  return nouns;
}

}  // namespace limpid::ui
