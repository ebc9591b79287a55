#include <gtest/gtest.h>

#include "tests/core/sim/decode/ptxas/machine_fixture.h"
#include "tests/core/sim/snippet_parts.h"

namespace warpglass::testing {
namespace {

using report::counter::kSharedLoads;

/// Word i of the tile holds i. Each thread adds up the words from `first` until `bound`.
Snippet sum_of_words(const std::string& first, const std::string& bound) {
  return {.body =
              "mov.u32 %r0, tile; mad.lo.u32 %r1, %id, 4, %r0; st.shared.u32 [%r1], %id; bar.sync 0;\n"
              "mov.u32 %r2, 0; mov.u32 %r3, 0; and.b32 %r6, " +
              first +
              ", 15;\n"
              "again: add.u32 %r7, %r6, %r2; mad.lo.u32 %r4, %r7, 4, %r0;\n"
              "ld.shared.u32 %r5, [%r4];\n"
              "add.u32 %r3, %r3, %r5; add.u32 %r2, %r2, 1; setp.lt.u32 %p0, %r2, " +
              bound +
              ";\n"
              "@%p0 bra again;\n"
              "st.global.u32 [%own], %r3;",
          .declarations = kTile};
}

const std::vector kWithoutLoop{sass(MachineKind::other, 0), sass(MachineKind::memory, 4)};

TEST(Unrolling, MergesTheLoadsOfNeighbouringIterations) {
  const Result result = run_with(sum_of_words("0", "8"), kWithoutLoop);
  EXPECT_EQ(result[kSharedLoads], 2);
  EXPECT_EQ(result.out, std::vector<uint64_t>(32, 28));
}

TEST(Unrolling, MergesNothingOfUnknownAlignment) {
  const Result result = run_with(sum_of_words("%id", "8"), kWithoutLoop);
  EXPECT_EQ(result[kSharedLoads], 8);
  EXPECT_EQ(result.out, table(32, [](uint32_t id) { return 28 + 8 * (id % 16); }));
}

TEST(Unrolling, KeepsALoopThatPtxasKeeps) {
  auto with_loop = kWithoutLoop;
  with_loop.push_back(sass_branch(6, 1));
  EXPECT_EQ(run_with(sum_of_words("0", "8"), with_loop)[kSharedLoads], 8);
}

TEST(Unrolling, TakesTheNumberOfIterationsFromThePtxAlone) {
  EXPECT_EQ(run_with(sum_of_words("0", "%size"), kWithoutLoop)[kSharedLoads], 32);
}

}  // namespace
}  // namespace warpglass::testing
