#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::Each;

TEST(Loads, ExtendNarrowValuesAndSplitVectors) {
  const auto value = [](const std::string& load) {
    return run({.body = load + " st.global.u64 [%own], %d0;", .threads = 1, .in = {0x8877665544332281, 9}})
        .out.at(0);
  };
  EXPECT_EQ(value("ld.global.s8 %d0, [%in];"), ~uint64_t{0x7E});
  EXPECT_EQ(value("ld.global.u16 %d0, [%in+6];"), 0x8877U);
  EXPECT_EQ(value("ld.global.v4.u16 {%h0, _, _, %d0}, [%in];"), 0x8877U);
  EXPECT_EQ(value("{ .reg .b128 q; ld.global.b128 q, [%in]; mov.b128 {%d1, %d0}, q; }"), 9U);
}

TEST(CacheOperators, DecideWhatL1Keeps) {
  const auto hits = [](const std::string& first, const std::string& second) {
    return run({.body = "ld" + first + ".global.u32 %r0, [%in]; ld" + second +
                        ".global.u32 %r0, [%in];"})[kLoadHits];
  };
  EXPECT_THAT((std::array{hits("", ".nc"), hits(".nc", ".L1::no_allocate"), hits(".cs", "")}), Each(1));
  EXPECT_THAT(
      (std::array{hits("", ".cg"), hits(".cg", ""), hits("", ".volatile"), hits(".L1::no_allocate", "")}),
      Each(0));
  const auto hits_after = [](const std::string& streaming) {
    const std::string stream = "ld.global" + streaming + ".u32 %r0, [%in+";
    return run(
        {.body = "ld.global.u32 %r0, [%in];" + stream + "128];" + stream + "256]; ld.global.u32 %r0, [%in];",
         .settings = {{"l1.sets", "1"}, {"l1.ways", "2"}}})[kLoadHits];
  };
  EXPECT_EQ(hits_after(""), 0);
  EXPECT_EQ(hits_after(".cs"), 1);
}

TEST(Stores, OfTwoSmsToOneLineBothLand) {
  EXPECT_EQ(run({.body = "add.u32 %r0, %id, 1; st.global.u32 [%own], %r0;", .blocks = 16, .threads = 1}).out,
            table(16, [](uint32_t id) { return id + 1; }));
}

}  // namespace
}  // namespace warpglass::testing
