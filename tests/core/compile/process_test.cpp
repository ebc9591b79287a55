#include "core/compile/process.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/base/files.h"
#include "core/compile/child_process.h"
#include "fixtures.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

TEST_F(Compile, ArgumentsReachAProgramAsTheyAre) {
  const Outcome outcome = run_program(
      "/bin/sh", {"-c", "echo \"$0\"; echo $TMPDIR >&2; exit 3", "a $(b) \"c\""}, folder.path(), 600s, {});
  EXPECT_FALSE(outcome.succeeded);
  EXPECT_EQ(outcome.output, "a $(b) \"c\"\n" + folder.path().string() + "\n");
  EXPECT_TRUE(run_program("/bin/sh", {"-c", "sleep 600"}, folder.path(), 1ms, {}).timed_out);
  EXPECT_THROW(run_program(folder.path() / "absent", {}, folder.path(), 600s, {}), MissingToolError);
}

TEST_F(Compile, AStopKillsTheProgramsChildrenToo) {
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

TEST_F(Compile, NoDescendantOutlivesAProcessThatIsKilled) {
  const pid_t parent = fork();
  if (parent == 0) {
    const WorkFolder work;
    folder.write("work", work.path().string());
    // The grandchild leaves its session, loses its parent, and ignores SIGTERM.
    const ChildProcess child(
        {.program = "sh",
         .words = {"sh", "-c",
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
  for (int turn = 0; turn < 30'000 && fs::exists(work); ++turn) std::this_thread::sleep_for(1ms);
  EXPECT_FALSE(fs::exists(work));
}

TEST_F(Compile, WhatAFinishedProgramLeftBehindStays) {
  ASSERT_TRUE(run_program("/bin/sh", {"-c", "sleep 60 & echo $! > left"}, folder.path(), 30s, {}).succeeded);
  EXPECT_EQ(kill(std::stoi(read_file(folder.path() / "left", 100)), SIGKILL), 0);
}

}  // namespace
}  // namespace warpglass::compile
