// Accesses that do not stay in L1.

#include <gmock/gmock.h>

#include "core/report/derived.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

TEST(Bypass, AtomicsAreCountedAtL2) {
  const Result result =
      run({.body = "red.global.add.u64 [%own], 1; atom.global.exch.b32 %r0, [%in], 1;", .blocks = 2});
  EXPECT_EQ(result[report::counter::kL2Reductions], 16);
  EXPECT_EQ(result[report::counter::kL2Atomics], 2);
  EXPECT_EQ(report::flow_at_l2(result.kernel().counters).written_bytes,
            report::flow_at_l1(result.kernel().counters).written_bytes);
}

TEST(Bypass, ALoadAfterOneIsNoConflictMiss) {
  for (const std::string first : {"red.global.add.u32 [%in], 1;", "ld.global.cg.u32 %r0, [%in];",
                                  "ld.global.L1::no_allocate.u32 %r0, [%in];"}) {
    const report::MissCauses misses = run({.body = first + "ld.global.u32 %r1, [%in];"}).kernel().misses->l1;
    EXPECT_EQ(std::tuple(misses.compulsory, misses.bypass, misses.conflict), std::tuple(1U, 1U, 0U)) << first;
  }
}

}  // namespace
}  // namespace warpglass::testing
