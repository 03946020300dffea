#pragma once

#include <QProcess>

#include "core/base/platform.h"
#include "core/base/text.h"
#include "tests/support/files.h"
#include "tests/support/oracle.h"
#include "tests/support/solving.h"
#include "tests/support/stack_files.h"
#include "tests/support/volumes.h"

namespace limpid::test {

struct Ended {
  int status = -1;
  std::string output;
  std::string messages;
};

inline Ended endOf(QProcess& process) {
  process.waitForFinished(300'000);
  const bool exited =
      process.state() == QProcess::NotRunning && process.exitStatus() == QProcess::NormalExit;
  return {exited ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
          process.readAllStandardError().toStdString()};
}

/// A scratch folder with two PSFs and a folder "raw", in which the real program runs.
class Workplace {
 public:
  Workplace() {
    std::filesystem::create_directory(*this / "raw");
    writeVolume(*this / "psf.tif", psf);
    writeVolume(*this / "other psf.tif", otherPsf);
  }

  std::filesystem::path operator/(std::string_view name) const { return folder_ / name; }

  static Volume stack(unsigned seed, std::int64_t planes = 6) {
    return randomVolume({18, 14, planes}, seed, 10, 200);
  }

  void write(std::string_view name, unsigned seed) const { writeVolume(*this / name, stack(seed)); }

  /// With the settings that isResultOf() expects.
  void start(QProcess& process, const QStringList& arguments) const {
    const QStringList settings{"--psf-as-is", "--background=4", "--acceleration=none",
                               "--iterations=3", "--device=cpu"};
    process.setWorkingDirectory(QString::fromStdString(pathToText(*this / "")));
    process.start(QString::fromStdString(pathToText(programFolder() / "../bin/limpid")),
                  arguments + settings);
  }

  Ended run(const QStringList& arguments) const {
    QProcess process;
    start(process, arguments);
    return endOf(process);
  }

  /// By the independent solver.
  bool isResultOf(std::string_view name, const Volume& data, const Volume& blur) const {
    const Problem problem{.data = data,
                          .psf = blur,
                          .settings = {Acceleration::None},
                          .background = 4,
                          .iterations = 3};
    return exists(*this / name) &&
           relativeError(readChannel(*this / name), solveWithOracle(problem)) < 1e-4;
  }

  bool isResultOf(std::string_view name, unsigned seed) const {
    return isResultOf(name, stack(seed), psf);
  }

  const Volume psf = lopsidedPsf({5, 4, 3});
  const Volume otherPsf = gaussianVolume({5, 5, 3}, {2, 2, 1}, {1.5, 0.7, 1});

 private:
  ScratchFolder folder_;
};

}  // namespace limpid::test
