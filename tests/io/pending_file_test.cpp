#include "core/io/pending_file.h"

#ifndef _WIN32
#include <sys/stat.h>
#endif

#include "core/io/input_file.h"
#include "tests/io/tiff_files.h"
#include "tests/support/systems.h"

using namespace limpid;
using namespace limpid::test;

#ifdef _WIN32
constexpr int kLongName = 100;  // A whole path has 260 letters there.
#else
constexpr int kLongName = 240;
#endif

class PendingFileTest : public QObject {
  Q_OBJECT

 private slots:
  void takesItsNameOnlyWhenCommitted() {
    for (const IfExists ifExists : {IfExists::Refuse, IfExists::Replace}) {
      const ScratchFolder folder;
      const auto path = folder / (std::string(kLongName, 'n') + " 細胞.json");
      PendingFile file(path, ifExists);
      writeBytes(file.temporaryPath(), "new");
      QVERIFY(!std::filesystem::exists(path));
      file.commit();
      QCOMPARE(readBytes(path), "new");
      QCOMPARE(folder.fileCount(), 1);
    }
  }

  void anExistingFileSurvivesUntilTheCommit() {
    const ScratchFolder folder;
    writeBytes(folder / "a", "old");
    const std::string refusal =
        errorOf([&] { PendingFile(folder / "a", IfExists::Refuse).commit(); });
    VERIFY_CONTAINS(refusal, "a\" already exists");
    VERIFY_CONTAINS(refusal, "--overwrite");
    writeBytes(PendingFile(folder / "a", IfExists::Replace).temporaryPath(), "abandoned");
    QCOMPARE(readBytes(folder / "a"), "old");
    QCOMPARE(folder.fileCount(), 1);
  }

  void aFileThatAppearsMeanwhileIsNotReplaced() {
    const ScratchFolder folder;
    PendingFile file(folder / "a", IfExists::Refuse);
    writeBytes(folder / "a", "another program's");
    VERIFY_CONTAINS(errorOf([&] { file.commit(); }), "already exists");
    QCOMPARE(readBytes(folder / "a"), "another program's");
  }

  void aFileThatIsBeingReadIsReplaced() {
    const ScratchFolder folder;
    writeBytes(folder / "a", "old");
    {
      InputFile reader(folder / "a");
      writeWholeFile(folder / "a", std::as_bytes(std::span("new", 3)));
      QCOMPARE(readBytes(folder / "a"), "new");
      QCOMPARE(reader.start(3), "old");
    }
    QCOMPARE(folder.fileCount(), 1);
  }

  void replacingFollowsALink() {
    SKIP_ON_WINDOWS("Only an administrator may make links.");
    const ScratchFolder folder;
    writeBytes(folder / "a", "old");
    std::filesystem::create_symlink("a", folder / "link");
    PendingFile file(folder / "link", IfExists::Replace);
    writeBytes(file.temporaryPath(), "new");
    file.commit();
    QCOMPARE(readBytes(folder / "a"), "new");
    QVERIFY(std::filesystem::is_symlink(folder / "link"));
  }

  void whatCannotBeAFileIsRefusedAtOnce() {
    const ScratchFolder folder;
    const auto refusalOf = [&](std::string_view name) {
      return errorOf([&] { const PendingFile file(folder / name, IfExists::Replace); });
    };
    VERIFY_CONTAINS(refusalOf(""), "it is a folder");
    VERIFY_CONTAINS(refusalOf("missing/a"), "missing\" does not exist");
    QCOMPARE(folder.fileCount(), 0);
#ifndef _WIN32
    VERIFY_CONTAINS(refusalOf(std::string(300, 'n')), "Cannot write");
    QCOMPARE(mkfifo((folder / "pipe").c_str(), 0600), 0);
    VERIFY_CONTAINS(refusalOf("pipe"), "it is a device or pipe");
    QCOMPARE(folder.fileCount(), 1);
#endif
  }
};

QTEST_APPLESS_MAIN(PendingFileTest)
#include "pending_file_test.moc"
