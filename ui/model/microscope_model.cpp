#include "ui/model/microscope_model.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/io/units.h"
#include "core/recipe/chromatic_step.h"
#include "ui/model/text.h"

namespace limpid::ui {

MicroscopeModel::MicroscopeModel(RecipeModel& recipe) : recipe_(recipe) {
  connect(&worker_, &Worker::finished, this, &Model::changed);
  connect(&worker_, &Worker::failed, this, &Model::changed);
  connect(&worker_, &Worker::failed, this, &Model::failed);
  change([] {});
}

void MicroscopeModel::follow(const StackInfo& stack, bool staysChosen) {
  stack_ = stack;
  match_ = matchingMicroscope(all(), stack);
  if (staysChosen) {
    choose(chosen());
  } else {
    chosen_.clear();
  }
}

const Microscope* MicroscopeModel::named(const std::string& name) const {
  const auto found = std::ranges::find(
      all(), toLowerCase(name), [](const Microscope& each) { return toLowerCase(each.name); });
  return found == all().end() ? nullptr : &*found;
}

std::vector<Note> MicroscopeModel::notes() const {
  std::vector<Note> notes = saved_.problems;
  if (chosen() != nullptr) {
    std::ranges::copy(notesOnMicroscope(*chosen(), recipe_.asked(), stack_),
                      std::back_inserter(notes));
  }
  return notes;
}

void MicroscopeModel::choose(const Microscope* microscope) {
  try {
    if (microscope != nullptr || chosen() != nullptr) {
      recipe_.edit([&](Recipe& recipe) {
        recipe = withMicroscope(recipe, microscope != nullptr ? *microscope : Microscope(), stack_);
      });
    }
    chosen_ = microscope != nullptr ? microscope->name : "";
    basis_ = recipe_.asked();
  } catch (const Error& misfit) {
    emit failed(toQt(misfit.what()));
  }
  emit changed();
}

void MicroscopeModel::recognise(const std::string& name) {
  chosen_ = name;
  try {
    basis_ = chosen() != nullptr ? withMicroscope(recipe_.asked(), *chosen(), stack_) : Recipe();
  } catch (const Error&) {
    chosen_.clear();  // It has been saved again for other stacks.
  }
}

std::function<Recipe(const StackInfo&)> MicroscopeModel::outfitter(const Recipe& recipe,
                                                                   const std::string& name) const {
  const Microscope* found = named(name);
  if (found == nullptr) {
    return {};
  }
  if (found == chosen()) {
    return
        [recipe, saved = *found, isEdited = isChanged(), model = stack_](const StackInfo& stack) {
          const Microscope microscope = isEdited ? microscopeOf(saved.name, recipe, model) : saved;
          return withMicroscope(recipe, microscope, withAllChannels(stack, microscope));
        };
  }
  // Without the stack that it was set up on, nothing tells the recipe's edits from its channels.
  return [recipe, saved = *found](const StackInfo& stack) {
    if (!haveSameMicroscope(withMicroscope(recipe, saved, withAllChannels(stack, saved)), recipe)) {
      throw Error(
          fmt::format("Open a raw stack and choose the microscope \"{}\" again.", saved.name));
    }
    return recipe;
  };
}

void MicroscopeModel::saveAs(const std::string& name) {
  const Recipe recipe = recipe_.asked();
  change(
      [name, recipe, stack = stack_, earlier = chosen() != nullptr ? *chosen() : Microscope()] {
        Microscope microscope = microscopeOf(name, recipe, stack);
        keepBeadField(earlier, microscope);
        saveMicroscope(microscope, IfExists::Replace);
      },
      [=, this, stack = stack_] {
        if (stack == stack_) {
          chosen_ = name;
          basis_ = recipe;
        }
      });
}

void MicroscopeModel::keepCorrection(const ChromaticMeasurement& measurement) {
  change(
      [microscope = *chosen(), measurement] {
        saveMicroscope(withCorrection(microscope, measurement), IfExists::Replace);
      },
      [this] {
        if (chosen() == nullptr) {
          return;
        }
        try {
          const Recipe corrected = withMicroscope({}, *chosen(), stack_);
          recipe_.edit([&](Recipe& recipe) { setChromatic(recipe, *chromaticIn(corrected)); });
          setChromatic(basis_, *chromaticIn(corrected));
        } catch (const Error& misfit) {
          emit failed(toQt(misfit.what()));
        }
      });
}

void MicroscopeModel::importFile(const std::filesystem::path& file) {
  change([file] {
    Microscope microscope = loadMicroscope(pathToText(file));
    const std::string name = microscope.name;
    for (int number = 2; isMicroscopeSaved(microscope.name); ++number) {
      microscope.name = fmt::format("{} {}", name, number);
    }
    saveMicroscope(microscope, IfExists::Refuse);
  });
}

void MicroscopeModel::removeChosen() {
  change([name = chosen_] { removeMicroscope(name); }, [this] { chosen_.clear(); });
}

void MicroscopeModel::change(const std::function<void()>& work,
                             const std::function<void()>& afterwards) {
  if (busy()) {
    emit failed(tr("The microscopes are still being read or saved. Try again."));
    return;
  }
  worker_.start([this, work, afterwards](const Worker::Task& task) {
    work();
    task.send([this, afterwards, saved = savedMicroscopes()] {
      saved_ = saved;
      match_ = matchingMicroscope(all(), stack_);
      if (afterwards) {
        afterwards();
      }
    });
  });
}

}  // namespace limpid::ui
