#include "ui/model/device_model.h"

namespace limpid::ui {

DeviceModel::DeviceModel(const std::string& name) {
  connect(&worker_, &Worker::failed, this, &Model::failed);
  worker_.start([this, name](const Worker::Task& task) {
    task.send([this, all = findDevices()] {
      all_ = all;
      emit changed();
    });
    task.send([this, backend = openDevice(name)] { assign(current_, backend); });
  });
}

}  // namespace limpid::ui
