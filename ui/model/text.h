#pragma once

#include <QString>
#include <cmath>

#include "core/base/text.h"

namespace limpid::ui {

inline QString toQt(std::string_view text) {
  return QString::fromUtf8(text);
}

inline QString pathToQt(const std::filesystem::path& path) {
  return toQt(pathToText(path));
}

inline std::filesystem::path qtToPath(const QString& text) {
  return textToPath(text.toStdString());
}

/// "512 × 512", for "512 x 512".
inline QString withTimesSigns(std::string_view text) {
  return toQt(text).replace(" x ", QStringLiteral(u" × "));
}

/// With as many digits as people read.
inline QString formatValue(double value) {
  if (!std::isfinite(value)) {
    return QStringLiteral("not measured");
  }
  const bool whole = std::abs(value) >= 1000 && std::abs(value) < 1e7;
  return whole ? QString::number(value, 'f', 0) : QString::number(value, 'g', 4);
}

}  // namespace limpid::ui
