#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/base/child_process.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/work_folder.h"
#include "tests/support/scratch_folder.h"

namespace warpglass {
namespace {

namespace fs = std::filesystem;

using namespace std::chrono_literals;

class Processes : public ::testing::Test {
 protected:
  testing::ScratchFolder folder;
};

TEST_F(Processes, ArgumentsReachAProgramAsTheyAre) {
  const ProcessResult outcome = run_program(
      "/bin/sh", {"-c", "echo \"$0\"; echo $TMPDIR >&2; exit 3", "a $(b) \"c\""}, folder.path(), 600s, {});
  EXPECT_FALSE(outcome.succeeded);
  EXPECT_EQ(outcome.output, "a $(b) \"c\"\n" + folder.path().string() + "\n");
  EXPECT_TRUE(run_program("/bin/sh", {"-c", "sleep 600"}, folder.path(), 1ms, {}).timed_out);
  EXPECT_THROW(run_program(folder.path() / "absent", {}, folder.path(), 600s, {}), MissingToolError);
}

TEST_F(Processes, AStopKillsTheProgramsChildrenToo) {
  std::stop_source stop;
  const std::jthread stopper([&] {
    while (!fs::exists(folder.path() / "started")) std::this_thread::sleep_for(1ms);
    stop.request_stop();
  });
  EXPECT_THROW(run_program("/bin/sh", {"-c", "flock lock sh -c 'touch started; sleep 600' & wait"},
                           folder.path(), 600s, stop.get_token()),
               Cancelled);
  EXPECT_TRUE(run_program("/bin/sh", {"-c", "flock lock true"}, folder.path(), 120s, {}).succeeded);
}

TEST_F(Processes, NoDescendantOutlivesAProcessThatIsKilled) {
  const pid_t parent = fork();
  if (parent == 0) {
    const WorkFolder work;
    folder.write("work", work.path().string());
    // The grandchild leaves its session, loses its parent, and ignores SIGTERM.
    const ChildProcess child(
        {.program = "sh",
         .argv = {"sh", "-c",
                  "trap '' TERM; (setsid flock lock sh -c 'touch started; sleep 60' &); sleep 60"},
         .folder = folder.path(),
         .grace = 10ms});
    pause();
    _exit(0);
  }
  ASSERT_GT(parent, 0);
  while (!fs::exists(folder.path() / "started")) std::this_thread::sleep_for(1ms);
  kill(parent, SIGKILL);
  waitpid(parent, nullptr, 0);
  EXPECT_TRUE(run_program("/bin/sh", {"-c", "flock lock true"}, folder.path(), 30s, {}).succeeded);
  const fs::path work = read_file(folder.path() / "work", 4096);
  for (int attempt = 0; attempt < 30'000 && fs::exists(work); ++attempt) std::this_thread::sleep_for(1ms);
  EXPECT_FALSE(fs::exists(work));
}

TEST_F(Processes, WhatAFinishedProgramLeftBehindStays) {
  ASSERT_TRUE(run_program("/bin/sh", {"-c", "sleep 60 & echo $! > left"}, folder.path(), 30s, {}).succeeded);
  EXPECT_EQ(kill(std::stoi(read_file(folder.path() / "left", 100)), SIGKILL), 0);
}

TEST_F(Processes, AllOutputIsDeliveredThoughADescendantKeepsThePipeOpen) {
  std::string output;
  ChildProcess child({.program = "sh",
                      .argv = {"sh", "-c", "sleep 60 & echo $! > left; echo a; echo b >&2; exit 3"},
                      .folder = folder.path(),
                      .on_output = [&](std::string_view text) { output += text; }});
  const int status = child.wait({}).value();
  child.finish();
  EXPECT_EQ(WEXITSTATUS(status), 3);
  EXPECT_EQ(output, "a\nb\n");
  EXPECT_EQ(kill(std::stoi(read_file(folder.path() / "left", 100)), SIGKILL), 0);
}

}  // namespace
}  // namespace warpglass
