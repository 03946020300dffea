#pragma once

#include <QJsonObject>
#include <QStringList>

namespace limpid::ui {

/// What the window remembers between runs.
class Settings {
 public:
  static QString defaultFile();

  /// A file that is missing or damaged gives the defaults.
  explicit Settings(QString file);

  /// Whether the file was damaged, and has been reset.
  bool wasReset() const { return wasReset_; }

  QJsonValue value(const QString& key) const { return values_.value(key); }
  void setValue(const QString& key, const QJsonValue& value) { values_.insert(key, value); }

  QByteArray bytes(const QString& key) const;
  void setBytes(const QString& key, const QByteArray& bytes);

  /// The latest first.
  QStringList recentFiles() const;
  void addRecentFile(const QString& path);

  /// Replaces the file only once the new one is whole.
  void save() const;

 private:
  QString file_;
  QJsonObject values_;
  bool wasReset_ = false;
};

}  // namespace limpid::ui
