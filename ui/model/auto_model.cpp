#include "ui/model/auto_model.h"

#include <algorithm>

#include "core/recipe/channels.h"
#include "core/recipe/resolve.h"

namespace limpid::ui {
namespace {

bool haveSameStack(const Study& one, const Study& other) {
  return one.source == other.source && one.psfs == other.psfs;
}

/// Whether a search for `earlier` answers all that `later` leaves to Auto.
bool covers(const Study& earlier, const Study& later) {
  const StackInfo& solved = later.pipeline->solverInfo();
  return haveSameStack(earlier, later) &&
         std::ranges::all_of(channelsLeftToAuto(later.recipe, solved), [&](std::int64_t channel) {
           const Recipe before = forChannel(earlier.recipe, solved, channel);
           const Recipe after = forChannel(later.recipe, solved, channel);
           return before == after && before.solver.acceleration == after.solver.acceleration;
         });
}

}  // namespace

AutoModel::AutoModel(RecipeModel& recipe) : recipe_(recipe) {
  connect(&searcher_, &Worker::progressed, this, [this](double part) { assign(progress_, part); });
  connect(&searcher_, &Worker::finished, this, &Model::changed);
  connect(&searcher_, &Worker::cancelled, this, [this] { recipe_.makeDoWith(recipe_.value()); });
  connect(&searcher_, &Worker::failed, this, [this](const QString& why) { assign(problem_, why); });
  connect(&scorer_, &Worker::finished, this, &Model::changed);
}

void AutoModel::update(const std::optional<Study>& study) {
  if (!study || recipe_.leftToAuto().empty()) {
    problem_.clear();
    if (searching()) {
      searcher_.abandon();
      searched_.reset();
    }
    return;
  }
  if (searched_ && covers(*searched_, *study) && (searching() || recipe_.choice() || refused())) {
    return;
  }
  searched_ = study;
  problem_.clear();
  result_ = {};
  notes_.clear();
  progress_ = 0;
  searcher_.start([this, study = *study](const Worker::Task& task) {
    std::vector<Note> notes;
    Observer observer = task.observer();
    observer.note = [&](const Note& note) { notes.push_back(note); };
    const AutoResult result = chooseSettings(study, observer);
    std::ranges::copy(describeChoice(result.choice, study.pipeline->solverInfo()),
                      std::back_inserter(notes));
    task.send([this, result, notes] {
      result_ = result;
      notes_ = notes;
      recipe_.setChoice(result.choice);
    });
  });
  recipe_.setChoice(std::nullopt);
}

const Course* AutoModel::chosenCourse(std::int64_t channel) const {
  if (!searched_ || !scored_ || !haveSameStack(*searched_, scored_->first)) {
    return nullptr;
  }
  const StackInfo& solved = searched_->pipeline->solverInfo();
  Recipe shown = forChannel(recipe_.value(), solved, channel);
  const Recipe searched = forChannel(searched_->recipe, solved, channel);
  const auto found = result_.courses.find(channel);
  if (found == result_.courses.end() ||
      shown.solver.acceleration != result_.choice.channels.at(channel).acceleration) {
    return nullptr;
  }
  copyValuesOfAuto(searched, shown);
  return shown == searched ? &found->second : nullptr;
}

void AutoModel::score(const std::optional<Study>& study, std::int64_t channel, bool paused) {
  constexpr int kFewestWiener = 5;
  constexpr int kMostScored = 1000;
  const std::optional<ChannelSettings> own =
      study ? std::optional(resolve(study->recipe, study->pipeline->solverInfo(), channel))
            : std::nullopt;
  if (!study || !own || !own->deconvolves()) {
    scorer_.abandon();
    scored_.reset();
    ownCourse_.reset();
    return;
  }
  // One course serves every number of iterations that it reaches.
  const int least =
      own->solver.backProjector == BackProjector::Adjoint ? kMostChosenIterations : kFewestWiener;
  const int reach = std::clamp(own->iterations, least, kMostScored);
  Study wanted = *study;
  editChannel(wanted.recipe, wanted.pipeline->solverInfo(), channel,
              [&](Recipe& one) { one.iterations = reach; });
  const auto ofChannel = [&](const Study& each) {
    return forChannel(each.recipe, each.pipeline->solverInfo(), channel);
  };
  if (!scored_ || scored_->second != channel || !haveSameStack(scored_->first, wanted) ||
      ofChannel(scored_->first) != ofChannel(wanted)) {
    scorer_.abandon();
    scored_.emplace(wanted, channel);
    ownCourse_.reset();
    scoring_ = false;
  }
  const Course* chosen = chosenCourse(channel);
  const bool known =
      ownCourse_ || (chosen != nullptr && chosen->regularisers == own->solver.regularisers &&
                     chosen->last().iteration >= own->iterations);
  if (paused || searching() || !plotShown_) {
    scoring_ = scoring_ && !scorer_.busy();
    scorer_.abandon();
  } else if (!known && !std::exchange(scoring_, true)) {
    scorer_.start([=, this](const Worker::Task& task) {
      task.send([this, course = courseOfSettings(wanted, channel, reach, {task.stop()})] {
        ownCourse_ = course;
      });
    });
  }
}

std::vector<Note> AutoModel::notes() const {
  if (recipe_.leftToAuto().empty()) {
    return {{Note::Topic::Quality, "These settings are your own. Press Auto to have them chosen."}};
  }
  if (searching()) {
    return {{Note::Topic::Quality, "Auto is choosing the settings. Move a slider to take over."}};
  }
  if (refused()) {
    return {{Note::Topic::Quality, problem_.toStdString(), true}};
  }
  return recipe_.choice() ? notes_ : std::vector<Note>();
}

std::vector<Course> AutoModel::coursesOf(std::int64_t channel) const {
  std::vector<Course> courses;
  if (ownCourse_ && scored_ && scored_->second == channel) {
    courses.push_back(*ownCourse_);
  }
  const Course* chosen = chosenCourse(channel);
  if (chosen != nullptr &&
      (courses.empty() || courses.front().regularisers != chosen->regularisers)) {
    courses.push_back(*chosen);
  }
  return courses;
}

}  // namespace limpid::ui
