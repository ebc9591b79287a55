#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

TEST(Heap, NoBlockOfALaunchThatAllocatesIsRunTwice) {
  Snippet snippet{.body = R"(
    { .param .b64 size; .param .b64 given; st.param.b64 [size], 2048; call.uni (given), malloc, (size); ld.param.b64 %d2, [given]; }
    setp.eq.u64 %p0, %d2, 0; @%p0 trap;)",
                  .declarations = ".extern .func (.param .b64 r) malloc(.param .b64 n);",
                  .blocks = 128};
  snippet.options.kept_buffers.clear();
  // The 4,096 threads take the whole heap, so a trial of some blocks would leave others without.
  EXPECT_EQ(run(snippet).kernel().status, report::Status::completed);
}

}  // namespace
}  // namespace warpglass::testing
