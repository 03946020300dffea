#pragma once

// Scratch files, and checks of messages.

#include <QTemporaryDir>
#include <QTest>
#include <filesystem>
#include <functional>
#include <string>

/// Checks that `text` contains `part`, and shows the text if it does not.
#define VERIFY_CONTAINS(text, part)                                                        \
  do {                                                                                     \
    const QString whole = QString::fromStdString(text);                                    \
    QVERIFY2(whole.contains(QString::fromStdString(part)), qPrintable('"' + whole + '"')); \
  } while (false)

namespace limpid::test {

class ScratchFolder {
 public:
  std::filesystem::path operator/(std::string_view name) const;
  std::int64_t fileCount() const;

 private:
  QTemporaryDir folder_;
};

std::string readBytes(const std::filesystem::path& path);
void writeBytes(const std::filesystem::path& path, std::string_view bytes);

/// The message of the Error that `work` throws; empty if it throws none.
std::string errorOf(const std::function<void()>& work);

}  // namespace limpid::test
