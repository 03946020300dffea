#include "ui/model/stored_queue.h"

#include <QJsonArray>
#include <QJsonObject>

#include "core/base/errors.h"
#include "core/recipe/recipe_json.h"
#include "ui/model/text.h"

namespace limpid::ui {

void storeQueue(const StoredQueue& queue, Settings& settings) {
  const Batch& batch = queue.batch;
  QJsonArray inputs;
  for (const std::filesystem::path& input : batch.inputs) {
    inputs.append(pathToQt(input));
  }
  settings.setValue("queue", inputs.empty()
                                 ? QJsonObject()
                                 : QJsonObject{{"inputs", inputs},
                                               {"pattern", toQt(batch.pattern)},
                                               {"output", pathToQt(batch.outputFolder)},
                                               {"format", toQt(batch.format)},
                                               {"compress", batch.writing.compress},
                                               {"uint16", batch.writing.uint16},
                                               {"auto-each", batch.choosesForEach},
                                               {"check-each", batch.checksEach},
                                               {"recipe", toQt(recipeToJson(batch.recipe))},
                                               {"stack", pathToQt(queue.stack)},
                                               {"microscope", toQt(queue.microscope)}});
}

std::optional<StoredQueue> storedQueue(const Settings& settings) {
  const QJsonObject stored = settings.value("queue").toObject();
  StoredQueue queue{{.pattern = stored["pattern"].toString().toStdString(),
                     .outputFolder = qtToPath(stored["output"].toString()),
                     .format = stored["format"].toString().toStdString(),
                     .writing = {stored["compress"].toBool(), stored["uint16"].toBool()},
                     .choosesForEach = stored["auto-each"].toBool(),
                     .checksEach = stored["check-each"].toBool()},
                    qtToPath(stored["stack"].toString()),
                    stored["microscope"].toString().toStdString()};
  for (const QString& input : stored["inputs"].toVariant().toStringList()) {
    queue.batch.inputs.push_back(qtToPath(input));
  }
  if (queue.batch.inputs.empty()) {
    return std::nullopt;
  }
  try {
    queue.batch.recipe = recipeFromJson(stored["recipe"].toString().toStdString());
  } catch (const Error&) {
    return std::nullopt;
  }
  return queue;
}

}  // namespace limpid::ui
