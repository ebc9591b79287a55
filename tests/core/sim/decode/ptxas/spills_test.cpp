#include <gtest/gtest.h>

#include "tests/core/sim/decode/ptxas/machine_fixture.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

compile::MachineInstruction spill(MachineKind kind, uint32_t line, uint8_t width) {
  return {.kind = kind, .width = width, .offset = 64, .ptx_line = line};
}

TEST(Spills, AreLocalAccessesAsOftenAsTheMachineCodeMakesThem) {
  using enum MachineKind;
  // The loop is unrolled by two, and each copy reloads.
  const Result result = run_with({.body = R"(mov.u32 %r0, 0;
    again: fma.rn.f32 %r1, %r1, %r3, %r2;
    add.u32 %r0, %r0, 1;
    setp.lt.u32 %p0, %r0, 10;
    @%p0 bra again;)"},
                                 {spill(stack_store, 1, 8), spill(stack_load, 2, 4), spill(stack_load, 2, 4),
                                  sass(fp32, 2), sass(fp32, 2), sass_branch(5, 1)});
  EXPECT_EQ(result[kLocalStoreSectors], 8);
  EXPECT_EQ(result[kLocalLoadRequests], 10);
}

TEST(Spills, LeaveTheKernelsOwnLocalArrayAlone) {
  using enum MachineKind;
  const Result result = run_with(
      {.body = R"(.local .align 4 .b8 depot[4]; st.local.u32 [depot], %id;
    add.u32 %r1, %id, 1;
    ld.local.u32 %r0, [depot];
    st.global.u32 [%own], %r0;)"},
      {spill(stack_store, 1, 4), spill(stack_store, 2, 4), spill(stack_load, 3, 4), sass(memory, 4)});
  EXPECT_EQ(result.out, table(32, [](uint32_t id) { return id; }));
  EXPECT_EQ(result[kLocalStoreSectors], 2 * 4);
  EXPECT_EQ(result[kLocalLoadRequests], 1);
}

}  // namespace
}  // namespace warpglass::testing
