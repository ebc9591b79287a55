// Where lanes reconverge, against machine code. Each count is that of the same control flow assembled by
// ptxas 13.0 for sm_80 and for sm_90, found by stepping through nvdisasm's BSSY, BSYNC and BREAK.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

/// A word for each block, which stores once: its successor, or the two that a lane's own random numbers
/// choose between. "." returns, and "x" returns without the store.
std::string control_flow(const std::string& shape) {
  std::string body = "mad.lo.s32 %r1, %id, 2654435761, 12345;";
  std::istringstream words(shape);
  std::string word;
  for (int block = 0; words >> word; ++block) {
    body += fmt::format("\nB{}: {}", block, word == "x" ? "" : "st.volatile.global.u32 [%out], %r1;");
    const size_t comma = word.find(',');
    if (comma != std::string::npos) {
      body += fmt::format(
          "mad.lo.s32 %r2, %r1, 3, 1664525; mad.lo.s32 %r1, %r2, %r1, 1013904223;"
          "setp.lt.u32 %p1, %r1, {}; @%p1 bra B{};",
          std::stoi(word) > block ? "0x60000000" : "0xB0000000", std::stoi(word));
    }
    body += word == "." || word == "x" ? "ret;" : "bra.uni B" + word.substr(comma + 1) + ";";
  }
  return body;
}

TEST(Convergence, MatchesMachineCode) {
  struct Shape {
    const char* name;
    const char* blocks;
    double requests;
  };
  const std::vector<Shape> shapes{
      {"break in a branch", "1 4,2 5,3 4 1,5 .", 28},
      {"continue in a branch", "1 4,2 5,3 4 5 1,6 .", 64},
      {"early return from a helper", "1 4,2 6,3 4 1,5 7 7 .", 33},
      {"return from the kernel", "1 4,2 6,3 4 1,5 . x", 28},
      {"break and return", "1 5,2 7,3 6,4 5 1,6 7 .", 30},
      {"break in both arms", "1 4,2 7,3 6 7,5 6 1,7 .", 28},
      {"break out of two loops", "1 2 5,3 7,4 5 2,6 1,7 .", 71},
      {"break from the inner loop", "1 2 5,3 6,4 5 2,6 1,7 .", 170},
      {"code before a break", "1 4,2 5,3 4 1,6 6 .", 32},
      {"early return with no loop", "3,1 4,2 3 4 .", 5},
      {"short circuit", "3,1 3,2 4 4 .", 5},
      {"short circuit in a loop with a break", "1 4,2 4,3 5 7,5 6 1,7 .", 35},
      {"nested branches with a break", "1 6,2 5,3 7,4 5 6 1,7 .", 53},
      {"loop tested at its top", "1 6,2 5,3 6,4 5 1 .", 28},
      {"two loops in turn", "1 1,2 3 6,4 7,5 6 3,7 .", 31},
      {"loop in a branch with a break", "1 5,2 6,3 3,4 5 1,6 .", 81},
      {"continue with no shared latch", "1 2,3 1,4 1,4 .", 44},
  };
  for (const Shape& shape : shapes)
    EXPECT_EQ(run({.body = control_flow(shape.blocks)})[report::counter::kStoreRequests], shape.requests)
        << shape.name;
}

TEST(Convergence, EveryLaneTakesItsOwnPathThroughIrreducibleLoops) {
  for (const char* shape : {"2,1 2 1,3 .", "3,1 4,2 3 1,4 2,5 ."}) {
    const auto stores = [&](uint32_t blocks, uint32_t threads) {
      const Result result = run({.body = control_flow(shape), .blocks = blocks, .threads = threads});
      EXPECT_EQ(result.kernel().status, report::Status::completed);
      return result[report::counter::kStoreRequests];
    };
    EXPECT_LT(stores(1, 32), stores(32, 1)) << shape;
  }
}

const std::string kSpinLock = R"(
  SPIN: atom.global.cas.b32 %r1, [%in], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra SPIN;
  atom.global.exch.b32 %r1, [%in], 0;)";

TEST(Convergence, PtxFromBeforeVoltaRunsInLockstepUnlessTheUserSaysOtherwise) {
  const Result old = run({.body = kSpinLock, .target = "sm_61"});
  ASSERT_EQ(old.kernel().status, report::Status::deadlock);
  EXPECT_EQ(old.kernel().hang->cause, report::HangCause::reconvergence);
  EXPECT_THAT(old.kernel().warnings, ::testing::Contains(::testing::HasSubstr("sm_70")));

  EXPECT_EQ(run({.body = kSpinLock, .target = "sm_70"}).kernel().status, report::Status::completed);
  EXPECT_EQ(run({.body = kSpinLock, .target = "sm_100a"}).kernel().status, report::Status::completed);
  EXPECT_EQ(run({.body = kSpinLock, .target = "sm_61", .settings = {{"scheduling", "independent"}}})
                .kernel()
                .status,
            report::Status::completed);
}

}  // namespace
}  // namespace warpglass::testing
