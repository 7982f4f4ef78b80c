#include "harness/errors.h"
#include "support/file.h"

#include <gtest/gtest.h>
#include <unistd.h>

namespace drywave {
namespace {

using harness::errorFrom;

TEST(File, AMappingOutlivesItsObjectAndItsFile) {
  const TemporaryFolder folder;
  writeFile(folder / "data", "first");
  std::optional<MappedFile> file(folder / "data");
  const ByteView bytes = file->bytes();
  const std::shared_ptr<const void> owner = file->owner();
  file.reset();
  writeFile(folder / "data", "second");
  EXPECT_EQ(asText(bytes), "first");
  EXPECT_EQ(readTextFile(folder / "data"), "second");
}

TEST(File, EmptyAndLargeFilesAreReadWhole) {
  const TemporaryFolder folder;
  for (const size_t size : {0, 200'001}) {
    const Bytes contents(size, 0xa5);
    writeFile(folder / "data", contents);
    EXPECT_EQ(readFile(folder / "data"), contents);
    EXPECT_EQ(MappedFile(folder / "data").bytes().size(), size);
  }
}

TEST(File, ErrorsNameThePathAndTheCause) {
  const TemporaryFolder folder;
  EXPECT_EQ(errorFrom([&] { readFile(folder / "none"); }),
            "cannot read " + folder / "none" + ": No such file or directory");
  EXPECT_EQ(errorFrom([&] { const MappedFile file(folder.path()); }),
            "cannot read " + folder.path() + ": Is a directory");
}

TEST(File, AFailedWriteLeavesNothingBehind) {
  const TemporaryFolder folder;
  createFolder(folder / "parent/taken");
  EXPECT_THROW(writeFile(folder / "parent/taken", "text"), Error);
  EXPECT_EQ(rmdir((folder / "parent/taken").c_str()), 0);
  EXPECT_EQ(rmdir((folder / "parent").c_str()), 0);
}

TEST(File, WritingFollowsALink) {
  const TemporaryFolder folder;
  writeFile(folder / "file", "old");
  ASSERT_EQ(symlink("file", (folder / "link").c_str()), 0);
  writeFile(folder / "link", "new");
  EXPECT_EQ(readTextFile(folder / "file"), "new");
}

TEST(File, TheFirstFolderToBePublishedStays) {
  const TemporaryFolder parent;
  std::string loser;
  for (const char* contents : {"first", "second"}) {
    TemporaryFolder draft(parent.path());
    writeFile(draft / "file", contents);
    loser = draft.path();
    draft.publishAs(parent / "entry");
  }
  EXPECT_EQ(readTextFile(parent / "entry/file"), "first");
  EXPECT_FALSE(isFolder(loser));
}

} // namespace
} // namespace drywave
