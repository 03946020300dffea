#pragma once

#include <QDir>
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

inline QString programsFolder() {
  return QString::fromStdString(pathToText(programFolder().parent_path() / "bin" / ""));
}

inline Outcome outcomeOf(QProcess& process) {
  const bool ended = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
  const auto text = [](QByteArray printed) { return printed.replace("\r\n", "\n").toStdString(); };
  return {ended ? process.exitCode() : -1, text(process.readAllStandardOutput()),
          text(process.readAllStandardError())};
}

/// Starts `line`, whose first word is a program of build/bin, in `folder`.
inline void startIn(const std::filesystem::path& folder, const std::string& line,
                    QProcess& process) {
  QStringList words = QProcess::splitCommand(QString::fromStdString(line));
  const QString program = programsFolder() + words.takeFirst();
  process.setWorkingDirectory(QString::fromStdString(pathToText(folder)));
  process.start(program, words);
}

inline Outcome runIn(const std::filesystem::path& folder, const std::string& line) {
  QProcess process;
  startIn(folder, line, process);
  return outcomeOf(process);
}

/// The same in sh, or in the Command Prompt, with no GPU in sight.
inline void startScript(const std::filesystem::path& folder, const std::string& script,
                        QProcess& shell) {
  auto environment = QProcessEnvironment::systemEnvironment();
  environment.insert("PATH", programsFolder() + QDir::listSeparator() + environment.value("PATH"));
  environment.insert("CUDA_VISIBLE_DEVICES", "-1");
  environment.insert("QT_COMMAND_LINE_PARSER_NO_GUI_MESSAGE_BOXES", "1");
  shell.setProcessEnvironment(environment);
  shell.setWorkingDirectory(QString::fromStdString(pathToText(folder)));
#ifdef Q_OS_WIN
  shell.setNativeArguments(QString::fromStdString("/c " + script));
  shell.start("cmd", QStringList());
#else
  shell.start("sh", {"-c", QString::fromStdString(script)});
#endif
}

inline Outcome runScript(const std::filesystem::path& folder, const std::string& script) {
  QProcess shell;
  startScript(folder, script, shell);
  return outcomeOf(shell);
}

/// The paths of all files under `folder`, from there, in order and parted by spaces.
inline std::string filesUnder(const std::filesystem::path& folder) {
  QStringList names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) {
      names << QString::fromStdU16String(
          entry.path().lexically_relative(folder).generic_u16string());
    }
  }
  names.sort();
  return names.join(' ').toStdString();
}

}  // namespace limpid::test
