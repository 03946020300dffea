#pragma once

#include <QProcess>
#include <filesystem>
#include <string>

#include "core/base/platform.h"
#include "core/base/text.h"

namespace limpid::test {

struct Outcome {
  int status = -1;
  std::string output;
  std::string messages;
};

/// Runs `line`, whose first word is a program of build/bin, in `folder`.
inline Outcome runIn(const std::filesystem::path& folder, const std::string& line) {
  QStringList words = QProcess::splitCommand(QString::fromStdString(line));
  const QString programs = QString::fromStdString(pathToText(programFolder() / "../bin/"));
  const QString program = programs + words.takeFirst();
  QProcess process;
  process.setWorkingDirectory(QString::fromStdString(pathToText(folder)));
  process.start(program, words);
  const bool ended = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
  return {ended ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
          process.readAllStandardError().toStdString()};
}

/// The paths of all files under `folder`, from there, in order and parted by spaces.
inline std::string filesUnder(const std::filesystem::path& folder) {
  QStringList names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) {
      names << QString::fromStdString(entry.path().lexically_relative(folder).generic_string());
    }
  }
  names.sort();
  return names.join(' ').toStdString();
}

}  // namespace limpid::test
