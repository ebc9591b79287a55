#include "tests/core/analysis/locks/lock_snippets.h"

namespace warpglass::testing {
namespace {

using ::testing::HasSubstr;

/// Block i takes lock i and then the next, long after the block before it has finished.
std::optional<report::Finding> order_finding(const std::string& body, uint32_t blocks = 2) {
  const std::string start = R"(mov.u32 %r5, %nctaid.x; add.u32 %r4, %id, 1; rem.u32 %r4, %r4, %r5;
    mad.wide.u32 %d0, %id, 4, %in; mad.wide.u32 %d1, %r4, 4, %in; mul.lo.u32 %r3, %id, 9000; nanosleep.u32 %r3;)";
  const report::Kernel kernel = run({.body = start + body, .blocks = blocks, .threads = 1}).kernel();
  EXPECT_EQ(kernel.status, report::Status::completed);
  const auto found = std::ranges::find(*kernel.findings, report::Rule::lock_order, &report::Finding::rule);
  return found != kernel.findings->end() ? std::optional(*found) : std::nullopt;
}

const std::string kBoth = take("%d0", "A") + take("%d1", "B") + give("%d1") + give("%d0");

TEST(LockOrder, ACycleIsFoundThoughItsThreadsNeverMeet) {
  const auto accesses = order_finding(kBoth, 3).value().accesses.value();
  ASSERT_EQ(accesses.size(), 3U);
  EXPECT_THAT(accesses[2].action, HasSubstr("takes in+0 while it holds in+8"));
  EXPECT_EQ(accesses[2].thread, 2U);
}

TEST(LockOrder, OneOrderAGateOrGivingUpIsSafe) {
  EXPECT_FALSE(order_finding(take("%in", "A") + take("%in+4", "B") + give("%in+4") + give("%in")));
  EXPECT_FALSE(order_finding(take("%in+64", "G") + kBoth + give("%in+64")));
  EXPECT_FALSE(order_finding(take("%d0", "A") +
                             "atom.cas.b32 %r1, [%d1], 0, 1; setp.eq.u32 %p0, %r1, 0; @%p0 bra IN;" +
                             give("%d0") + "bra A; IN:" + give("%d1") + give("%d0")));
}

TEST(LockOrder, PhasesOnTwoSidesOfAGridBarrierCannotMeet) {
  const std::string barrier = R"(red.global.add.u32 [%in+256], 1;
    W: ld.volatile.global.u32 %r0, [%in+256]; setp.lt.u32 %p0, %r0, 2; @%p0 bra W; nanosleep.u32 %r3;)";
  const std::string up = take("%in", "A") + take("%in+4", "B") + give("%in+4") + give("%in");
  const std::string down = take("%in+4", "C") + take("%in", "D") + give("%in") + give("%in+4");
  EXPECT_FALSE(order_finding(up + barrier + down));
  EXPECT_TRUE(order_finding(barrier + up + down));
}

TEST(LockOrder, OneThreadCannotMeetItself) {
  EXPECT_FALSE(order_finding(take("%in", "A") + take("%in+4", "B") + give("%in+4") + give("%in") +
                                 take("%in+4", "C") + take("%in", "D") + give("%in") + give("%in+4"),
                             1));
}

}  // namespace
}  // namespace warpglass::testing
