#pragma once

// Controls that are tied to a model in both directions.

#include <QCheckBox>
#include <QComboBox>
#include <functional>

#include "ui/model/scene.h"
#include "ui/widgets/number_inputs.h"
#include "ui/widgets/section.h"

namespace limpid::ui {

QCheckBox* checkBox(const Session& session, const QString& text,
                    const parameters::Parameter& parameter, const std::function<bool()>& get,
                    const std::function<void(bool)>& set);

QComboBox* comboBox(const Session& session, const QStringList& options,
                    const parameters::Parameter& parameter, const std::function<int()>& get,
                    const std::function<void(int)>& set);

/// A slider whose drags are undone in one step.
NumberSlider* recipeSlider(Session& session, const parameters::Number& parameter,
                           const NumberSlider::Scale& scale,
                           const std::function<void(Recipe&, double)>& set);

}  // namespace limpid::ui
