#include "tests/core/analysis/profile_fixture.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

TEST(Misses, AreSplitByCause) {
  const report::MissCauses conflicts = run(sweep(6, 8, 5)).kernel().misses->l1;
  EXPECT_EQ(std::tie(conflicts.compulsory, conflicts.capacity, conflicts.conflict), std::tuple(6, 0, 24));
  const report::MissCauses too_many = run(sweep(64, 1, 5)).kernel().misses->l1;
  EXPECT_EQ(std::tie(too_many.compulsory, too_many.capacity, too_many.conflict), std::tuple(64, 256, 0));
  const report::MissCauses parts =
      run({.body = "ld.global.u32 %r0, [%in]; ld.global.u32 %r0, [%in+32]; ld.global.cg.u32 %r0, [%in];"})
          .kernel()
          .misses->l1;
  EXPECT_EQ(std::tie(parts.compulsory, parts.sector, parts.bypass), std::tuple(1, 1, 1));
}

}  // namespace
}  // namespace warpglass::testing
