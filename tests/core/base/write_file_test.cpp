#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/output_guard.h"
#include "tests/support/scratch_folder.h"

namespace warpglass {
namespace {

namespace fs = std::filesystem;

class WriteFile : public ::testing::Test {
 protected:
  static auto throws(const std::string& cause) {
    return ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(cause));
  }
  static std::string text_of(const fs::path& path) { return read_file(path, 1000); }

  testing::ScratchFolder folder;
  fs::path old = folder.write("old", "earlier\n");
  fs::path link = folder.path() / "link";
};

TEST_F(WriteFile, KeepsTheModeOfTheFileThatItReplaces) {
  for (const int mode : {0600, 0640, 0666, 0755}) {
    fs::permissions(old, static_cast<fs::perms>(mode));
    write_file(old, "new");
    EXPECT_EQ(static_cast<int>(fs::status(old).permissions()), mode);
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(WriteFile, LeavesAReadOnlyFile) {
  fs::permissions(old, fs::perms::owner_read);
  EXPECT_THAT([&] { write_file(old, "new"); }, throws("read-only"));
  EXPECT_EQ(text_of(old), "earlier\n");
}

TEST_F(WriteFile, GoesThroughALinkWhoseFileIsNotThereYet) {
  fs::create_symlink("target", link);
  for (const char* text : {"first", "second"}) {
    write_file(link, text);
    EXPECT_TRUE(fs::is_symlink(link));
    EXPECT_EQ(text_of(folder.path() / "target"), text);
  }
}

TEST_F(WriteFile, RefusesALoopOfLinks) {
  fs::create_symlink("link", link);
  EXPECT_THAT([&] { write_file(link, ""); }, throws("symbolic links"));
}

TEST_F(WriteFile, AppendsToTheLogBehindADescriptor) {
  const int log = open(old.c_str(), O_WRONLY | O_APPEND);
  fs::create_symlink(fmt::format("/proc/self/fd/{}", log), link);
  write_file(fmt::format("/dev/fd/{}", log), "one\n");
  write_file(link, "two\n");
  EXPECT_TRUE(is_stream(link));
  close(log);
  EXPECT_EQ(text_of(old), "earlier\none\ntwo\n");
}

TEST_F(WriteFile, RefusesADescriptorThatIsOpenForReading) {
  const int input = open(old.c_str(), O_RDONLY);
  EXPECT_THAT([&] { write_file(fmt::format("/dev/fd/{}", input), ""); }, throws("not open for writing"));
  close(input);
  EXPECT_EQ(text_of(old), "earlier\n");
}

TEST_F(WriteFile, WritesIntoAPipeAndLeavesItOne) {
  ASSERT_EQ(mkfifo(link.c_str(), 0600), 0);
  const int reader = open(link.c_str(), O_RDONLY | O_NONBLOCK);
  write_file(link, "sent");
  std::string received(4, ' ');
  EXPECT_EQ(read(reader, received.data(), received.size()), 4);
  close(reader);
  EXPECT_EQ(received, "sent");
  EXPECT_TRUE(fs::is_fifo(link));
}

TEST_F(WriteFile, RefusesAnOutputThatWasReadUnderAnyName) {
  fs::create_hard_link(old, link);
  {
    const OutputGuard guard;
    declare_output(link);
    EXPECT_NO_THROW(check_outputs());
    text_of(old);
    EXPECT_THAT([&] { write_file(link, ""); }, throws("over the input " + old.string()));
  }
  EXPECT_NO_THROW(write_file(link, "the next command's"));
}

TEST_F(WriteFile, TwoOutputsMayShareOnlyAStream) {
  const OutputGuard guard;
  declare_output(folder.path() / "new");
  EXPECT_THAT([&] { declare_output(folder.path() / "./new"); }, throws("two outputs"));
  ASSERT_EQ(mkfifo(link.c_str(), 0600), 0);
  declare_output(link);
  EXPECT_NO_THROW(declare_output(link));
}

}  // namespace
}  // namespace warpglass
