#include <cmath>

#include "ui/panels/bindings.h"
#include "ui/panels/panels.h"

namespace limpid::ui {

QWidget* resourcesPanel(Session& session) {
  static constexpr parameters::Number kMemory{
      {"memory", "The most that Deconvolve and the queue may use on the device, in GiB."},
      0.001,
      1e6};
  constexpr double kGibibyte = 1 << 30;
  PlanModel& plan = session.plan;
  auto* section = new Section(QObject::tr("Resources"));
  auto* memory = new NumberField(kMemory);
  memory->setPlaceholderText(QObject::tr("what is free"));
  QObject::connect(memory, &NumberField::entered, memory, [&plan](double gibibytes) {
    plan.setMemoryLimit(std::llround(gibibytes * kGibibyte));
  });
  QObject::connect(memory, &NumberField::emptied, memory, [&plan] { plan.setMemoryLimit({}); });
  section->add(labelledRow(QObject::tr("Memory, GiB"), {memory}));
  QCheckBox* all = section->add(checkBox(
      session, QObject::tr("Use all GPUs"),
      {"all-gpus", "Shares tiles, volumes and files among them. Previews stay on the one above."},
      [&plan] { return plan.allGpus(); }, [&plan](bool on) { plan.setAllGpus(on); }));
  observe(session, memory, [=, &session, &plan] {
    const auto limit = plan.memoryLimit();
    memory->showValue(limit ? std::optional(*limit / kGibibyte) : std::nullopt);
    all->setVisible(session.hasSeveralGpus());
  });
  return section;
}

}  // namespace limpid::ui
