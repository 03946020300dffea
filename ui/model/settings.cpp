#include "ui/model/settings.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QSaveFile>
#include <QStandardPaths>
#include <utility>

namespace limpid::ui {

QString Settings::defaultFile() {
  return QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation) + "/settings.json";
}

// JSON rather than QSettings, which reads a file that was cut off without complaint.
Settings::Settings(QString file) : file_(std::move(file)) {
  if (QFile saved(file_); saved.open(QIODevice::ReadOnly)) {
    const QJsonDocument document = QJsonDocument::fromJson(saved.readAll());
    values_ = document.object();
    wasReset_ = !document.isObject();
  }
  if (wasReset_) {
    save();
  }
}

QByteArray Settings::bytes(const QString& key) const {
  return QByteArray::fromBase64(value(key).toString().toLatin1());
}

void Settings::setBytes(const QString& key, const QByteArray& bytes) {
  setValue(key, QString::fromLatin1(bytes.toBase64()));
}

QStringList Settings::recentFiles() const {
  return value("recent").toVariant().toStringList();
}

void Settings::addRecentFile(const QString& path) {
  constexpr int kMostRecentFiles = 6;
  QStringList paths = recentFiles();
  paths.removeAll(path);
  paths.prepend(path);
  setValue("recent", QJsonArray::fromStringList(paths.mid(0, kMostRecentFiles)));
}

void Settings::save() const {
  QDir().mkpath(QFileInfo(file_).path());
  QSaveFile file(file_);
  if (!file.open(QIODevice::WriteOnly) || file.write(QJsonDocument(values_).toJson()) < 0 ||
      !file.commit()) {
    qWarning("Could not save the settings in %s: %s", qUtf8Printable(file_),
             qUtf8Printable(file.errorString()));
  }
}

}  // namespace limpid::ui
