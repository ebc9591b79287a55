#include "tests/core/predict/hazards/hazards_fixture.h"

namespace warpglass::testing {
namespace {

TEST(EqualValues, StoresOfOneValueAreNoRace) {
  EXPECT_THAT(hazards_of(on_tile("st.shared.u32 [tile], 7;\nld.shared.u32 %r2, [tile];")), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile("ld.global.u32 %r3, [%in]; st.shared.u32 [tile], %r3;")), IsEmpty());
}

TEST(EqualValues, DefaultZerosDoNotMakeStoresEqual) {
  EXPECT_THAT(hazards_of(on_tile("st.shared.u32 [tile], %r1;")),
              ElementsAre(is(Rule::race, "different values")));
}

TEST(EqualValues, GivenDataMay) {
  Snippet snippet = on_tile("st.shared.u32 [tile], %r1;\n" + kBarrier +
                            "ld.shared.u32 %r2, [tile]; st.global.u32 [%own], %r2;");
  snippet.is_in_given = snippet.options.compute_all = true;
  snippet.in.assign(32, 0x500000005);
  EXPECT_THAT(hazards_of(snippet), IsEmpty());
  snippet.in.back() = 6;
  EXPECT_THAT(hazards_of(snippet), ElementsAre(is(Rule::race)));
}

TEST(EqualValues, UniformDataHidesNoMissingBarrier) {
  Snippet snippet = on_tile(kPut + kBarrier + kGet + "ld.global.u32 %r1, [%d9 + 256];" + kPut);
  snippet.is_in_given = snippet.options.compute_all = true;
  EXPECT_THAT(hazards_of(snippet), ElementsAre(is(Rule::race)));
}

TEST(EqualValues, AStoreThatChangesNothingIsNoRace) {
  EXPECT_THAT(hazards_of(on_tile(kPut + kBarrier + kGet + kPut)), IsEmpty());
}

TEST(EqualValues, AFirstStoreOfZeroChangesSomething) {
  EXPECT_THAT(hazards_of(on_tile("st.shared.u32 [%r9], 0;\n" + kGet)), ElementsAre(is(Rule::race)));
}

}  // namespace
}  // namespace warpglass::testing
