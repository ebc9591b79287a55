#include "core/base/out_of_memory.h"

#include <gmock/gmock.h>

#include <csignal>
#include <new>
#include <thread>

namespace warpglass {
namespace {

void run_on_thread_with_handler(void (*work)()) {
  exit_when_out_of_memory("name", 2);
  std::thread(work).join();
}

// A sanitizer's allocator ends the process itself, so the test does what a failing `new` does.
TEST(OutOfMemoryDeathTest, AThreadThatRunsOutEndsTheProcessWithAMessage) {
  EXPECT_EXIT(run_on_thread_with_handler([] { std::get_new_handler()(); }), ::testing::ExitedWithCode(2),
              "name: out of memory");
}

TEST(OutOfMemoryDeathTest, AnotherUncaughtErrorStillAborts) {
  EXPECT_EXIT(run_on_thread_with_handler([] { throw std::logic_error("bug"); }),
              ::testing::KilledBySignal(SIGABRT), "bug");
}

TEST(OutOfMemory, IsNamedInPlainWords) {
  EXPECT_THAT(message_of(std::bad_alloc()), ::testing::StartsWith("out of memory"));
  EXPECT_THAT(message_of(std::system_error(EAGAIN, std::generic_category())),
              ::testing::StartsWith("cannot start a thread"));
}

}  // namespace
}  // namespace warpglass
