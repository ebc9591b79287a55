#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"
#include "tests/core/sim/snippet_parts.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Slices, ACounterCopiedFromAZeroedSumDoesNotDependOnIt) {
  const Result result = run({.body = R"(
    mov.u32 %r0, 0; setp.eq.u32 %p0, %size, 0; @%p0 bra done; mov.u32 %r1, %r0;
    again: ld.global.u32 %r2, [%in]; add.u32 %r0, %r0, %r2; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 3; @%p0 bra again;
    done: mov.u32 %r3, %r0; st.global.u32 [%own], %r3;)",
                             .in = {5}});
  EXPECT_EQ(result.kernel().data_dependent, false);
  EXPECT_THAT(result.out, Each(15));
}

TEST(Slices, DataInOneSharedArrayDoesNotDecideThroughAnother) {
  const auto refusal_of = [](const std::string& array) {
    return refusal({.body = "ld.global.u32 %r0, [%in]; st.shared.u32 [tile], %r0; st.shared.u32 [places], 0; "
                            "ld.shared.u32 %r1, [" +
                            array + "]; mad.wide.u32 %d0, %r1, 8, %out; st.global.u32 [%d0], 1;",
                    .declarations = kTile + ".shared .b32 places[1];",
                    .is_in_given = false});
  };
  EXPECT_EQ(refusal_of("places"), "");
  EXPECT_THAT(refusal_of("tile"), HasSubstr("'in'"));
}

TEST(Slices, NeedNoContentsUnlessDataDecides) {
  const Result huge = run({.body = "ld.global.u32 %r0, [%in]; st.global.u32 [%own], %r0;",
                           .is_in_given = false,
                           .in_bytes = uint64_t{100} << 30,
                           .options = {}});
  EXPECT_EQ(huge.kernel().data_dependent, false);
  EXPECT_THAT(huge.kernel().warnings, IsEmpty());

  const Result gather =
      run({.body = "ld.global.u32 %r0, [%in];\n mad.wide.u32 %d0, %r0, 8, %out;\n st.global.u32 [%d0], 1;"});
  EXPECT_EQ(gather.kernel().data_dependent, true);
  ASSERT_EQ(gather.kernel().lines.size(), 2U);
  EXPECT_FALSE(gather.kernel().lines[0].data_dependent);
  EXPECT_TRUE(gather.kernel().lines[1].data_dependent);
}

TEST(Slices, KeepTheStoresThatALaterLaunchDependsOn) {
  const Result result = run({.body = R"(
    ld.global.u32 %r0, [%own]; mad.wide.u32 %d0, %r0, 4, %in; ld.global.u32 %r1, [%d0];
    shl.b32 %r2, %id, 3; st.global.u32 [%own], %r2;)",
                             .launches = 2,
                             .options = {}});
  EXPECT_EQ(result.report.kernels[0].counters.at(kLoadSectors), 8 + 1);
  EXPECT_EQ(result[kLoadSectors], 8 + 32);
}

}  // namespace
}  // namespace warpglass::testing
