#include <QLabel>
#include <QPushButton>

#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"
#include "ui/widgets/theme.h"

namespace limpid::ui {
namespace {

/// The controls of one term, which are hidden while the recipe has no such term.
void addTerm(Section& section, Session& session, std::size_t index) {
  const auto slider = [&](const parameters::Number& parameter, const NumberSlider::Scale& scale,
                          double PNorm::* member) {
    return recipeSlider(session, parameter, scale, [index, member](Recipe& recipe, double value) {
      if (index < recipe.solver.regularisers.size()) {
        recipe.solver.regularisers[index].*member = value;
      }
    });
  };
  NumberSlider* weight = slider(parameters::kWeight, {1e-5, 0.1, 0.05, true}, &PNorm::weight);
  NumberSlider* exponent = slider(parameters::kExponent, {0.1, 2, 0.05}, &PNorm::p);
  QLabel* name = plainLabel();
  auto* remove = new QPushButton(QObject::tr("Remove"));
  remove->setObjectName("remove-term");
  remove->setToolTip(QObject::tr("Takes this term out of the recipe."));
  setStyleFlag(remove, "link");
  QObject::connect(remove, &QPushButton::clicked, remove, [&session, index] {
    session.recipe.edit([&](Recipe& recipe) {
      if (auto& terms = recipe.solver.regularisers; index < terms.size()) {
        terms.erase(terms.begin() + static_cast<std::ptrdiff_t>(index));
      }
    });
  });
  const std::array rows{section.add(row({name, nullptr, remove})),
                        section.add(labelledRow(QObject::tr("Weight"), {weight})),
                        section.add(labelledRow(QObject::tr("Exponent p"), {exponent}))};
  observe(session, name, [=, &session] {
    const std::vector<PNorm>& terms = session.recipe.value().solver.regularisers;
    for (QWidget* controls : rows) {
      controls->setVisible(index < terms.size());
    }
    if (index < terms.size()) {
      const bool total = terms[index].p == 1;
      name->setText(total ? QObject::tr("Total variation") : QObject::tr("p-norm"));
      name->setToolTip(toQt((total ? parameters::kTotalVariation : parameters::kPNorm).help));
      weight->showValue(terms[index].weight);
      exponent->showValue(terms[index].p);
    }
  });
}

}  // namespace

QWidget* regulariserPanel(Session& session) {
  auto* section = new Section(QObject::tr("Regularisers"));
  auto* add = new QPushButton(QObject::tr("Add"));
  add->setObjectName("add-term");
  add->setToolTip(toQt(parameters::kTotalVariation.help));
  section->addToHeading(add);
  QLabel* hint = section->add(
      wrappingLabel(QObject::tr("None. Add one if the result looks grainy."), "muted"));
  for (int index = 0; index < kMostRegularisers; ++index) {
    addTerm(*section, session, index);
  }
  const auto count = [&session] { return std::ssize(session.recipe.value().solver.regularisers); };
  QObject::connect(add, &QPushButton::clicked, add, [&session, count] {
    if (count() < kMostRegularisers) {
      session.recipe.edit([](Recipe& r) { r.solver.regularisers.push_back(kFirstRegulariser); });
    }
  });
  observe(session, section, [=] {
    hint->setVisible(count() == 0);
    add->setEnabled(count() < kMostRegularisers);
  });
  return section;
}

}  // namespace limpid::ui
