#include "tests/core/predict/hazards/hazards_fixture.h"

namespace warpglass::testing {
namespace {

const std::string kPutHalf = "setp.lt.u32 %p0, %r8, 32; @%p0 st.shared.u32 [%r9], %r1;\n" + kBarrier;

TEST(UninitialisedRead, IsFoundWhereItReachesTheOutput) {
  const std::vector<report::Finding> found = hazards_of(on_tile(kPutHalf + kGet));
  ASSERT_THAT(found, ElementsAre(is(Rule::uninitialised_read)));
  EXPECT_EQ(found[0].accesses.value().at(0).action, "reads tile+128");
}

TEST(UninitialisedRead, IsHarmlessWhereItIsDiscarded) {
  EXPECT_THAT(
      hazards_of(on_tile(kPutHalf +
                         "ld.shared.u32 %r2, [%r10]; selp.u32 %r2, 0, %r2, %p0; st.global.u32 [%own], %r2;")),
      IsEmpty());
}

TEST(UninitialisedRead, AnAtomicReadsToo) {
  EXPECT_THAT(hazards_of(on_tile("red.shared.add.u32 [%r9], 1;\n" + kBarrier + kGet)),
              ElementsAre(is(Rule::uninitialised_read)));
}

}  // namespace
}  // namespace warpglass::testing
