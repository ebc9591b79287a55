#include "tests/core/predict/whatif/what_if_fixture.h"

namespace warpglass::what_if_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Padding, MatchesThePaddedTile) {
  const report::Kernel changed = last_of(small_transpose("transpose_tiled"), {"pad:tile:128:4"});
  const report::Kernel rewritten = last_of(small_transpose("transpose_padded"));
  EXPECT_EQ(counts_of(changed), counts_of(rewritten));
  EXPECT_EQ(changed.occupancy->shared_bytes, rewritten.occupancy->shared_bytes);
  EXPECT_THAT(refusal_of(small_transpose("transpose_tiled"), {"pad:tile:128:2"}), HasSubstr("misaligned"));
}

/// Each lane goes to its own row of `first`, and to its own word of `second`.
Snippet two_arrays(uint32_t pitch, const std::string& loads) {
  return {.body = fmt::format(R"(mov.u32 %r0, first; mad.lo.u32 %r1, %id, {}, %r0; {}
                                 mov.u32 %r2, second; mad.lo.u32 %r3, %id, 8, %r2; st.shared.u64 [%r3], %own;
                                 add.u32 %r6, %r4, %r5; st.global.u32 [%own], %r6;)",
                              pitch, loads),
          .declarations =
              fmt::format(".shared .align 16 .b8 first[{}]; .shared .align 16 .b8 second[256];", 32 * pitch)};
}

TEST(Padding, SplitsAVectorThatItMisalignsAndLeavesOtherArraysAlone) {
  const Snippet wide = two_arrays(128, "ld.shared.v2.u32 {%r4, %r5}, [%r1];");
  const report::Kernel split = run(with(wide, {"pad:first:128:4"})).kernel();
  EXPECT_EQ(
      counts_of(split),
      counts_of(run(two_arrays(132, "ld.shared.u32 %r4, [%r1]; ld.shared.u32 %r5, [%r1+4];")).kernel()));
  EXPECT_EQ(counts_of(run(with(wide, {"pad:first:128:8"})).kernel()),
            counts_of(run(two_arrays(136, "ld.shared.v2.u32 {%r4, %r5}, [%r1];")).kernel()));
  std::set<std::string> arrays;
  for (const report::Line& line : split.lines) {
    for (const report::Access& access : line.accesses) arrays.insert(access.buffer);
  }
  EXPECT_THAT(arrays, ElementsAre("first", "out", "second"));
}

TEST(Padding, MatchesABufferWithALongerPitch) {
  const auto rows = [](uint32_t pitch) {
    return Snippet{.body = fmt::format(R"(mov.u32 %r0, %tid.x; mad.wide.u32 %d0, %first, {}, %in;
                                          mad.wide.u32 %d1, %r0, 4, %d0; ld.global.u32 %r1, [%d1];
                                          ld.global.u64 %d2, [%own];)",
                                       pitch),
                   .blocks = 64,
                   .in_bytes = 64 * pitch};
  };
  const report::Kernel changed = run(with(rows(132), {"pad:in:132:28"})).kernel();
  const report::Kernel rewritten = run(rows(160)).kernel();
  EXPECT_EQ(changed.counters, rewritten.counters);
  EXPECT_EQ(changed.sets->l2.accesses, rewritten.sets->l2.accesses);
  EXPECT_LT(changed.counters.at(kLoadSectors), run(rows(132))[kLoadSectors]);

  Snippet too_few = with(rows(132), {"pad:in:132:28"});
  too_few.in_bytes -= 132;
  EXPECT_EQ(run(too_few).kernel().status, report::Status::fault);
}

}  // namespace
}  // namespace warpglass::what_if_test
