#pragma once

#include <QObject>
#include <type_traits>

#include "ui/model/text.h"

namespace limpid::ui {

/// State without widgets.
class Model : public QObject {
  Q_OBJECT

 signals:
  void changed();
  void failed(const QString& message);

 protected:
  template <class T>
  void assign(T& member, const std::type_identity_t<T>& value) {
    if (member != value) {
      member = value;
      emit changed();
    }
  }
};

}  // namespace limpid::ui
