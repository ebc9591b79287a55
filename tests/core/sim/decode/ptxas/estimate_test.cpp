#include <gtest/gtest.h>

#include "tests/core/sim/decode/ptxas/machine_fixture.h"

namespace warpglass::testing {
namespace {

using events::Pipe;

events::MachineCost estimated(const std::string& body, sim::BufferSet wanted = 0) {
  events::MachineCost cost = static_cost(program_of(job_of({.body = body}), wanted));
  cost.add(static_cost(program_of(job_of({}))), -1);
  return cost;
}

TEST(CostEstimate, APlainInstructionIsOneInItsPipe) {
  for (const auto& [instruction, pipe] : std::initializer_list<std::pair<const char*, Pipe>>{
           {"fma.rn.f32 %r0, %r1, %r2, %r3;", Pipe::fp32},
           {"@%p0 mul.wide.s32 %d0, %r1, %r2;", Pipe::fp32},
           {"xor.b32 %r0, %r1, %r2;", Pipe::integer},
           {"add.f64 %d0, %d1, %d2;", Pipe::fp64},
           {"ex2.approx.ftz.f32 %r0, %r1;", Pipe::special_function},
           {"cvt.rn.f32.s32 %r0, %r1;", Pipe::special_function},
           {"shfl.sync.down.b32 %r0, %r1, 1, 31, -1;", Pipe::load_store},
           {"prefetch.global.L2 [%in];", Pipe::load_store},
           {"bar.sync 0;", Pipe::control}}) {
    const events::MachineCost cost = estimated(instruction);
    EXPECT_EQ(cost[pipe], 1) << instruction;
    EXPECT_EQ(cost.all_instructions(), 1) << instruction;
  }
}

TEST(CostEstimate, MovesAndConstantOffsetsAreFree) {
  const auto cost = estimated(
      "mov.u64 %d0, %in; cvta.to.global.u64 %d1, %d0; add.u64 %d2, %d1, 8; ld.global.u32 %r0, [%d2];");
  EXPECT_EQ(cost.all_instructions(), 1);
}

TEST(CostEstimate, AProductFusesWithASumUnlessItIsRounded) {
  const auto fused = estimated("mul.f32 %r0, %r1, %r2; add.f32 %r3, %r0, %r4;");
  const auto rounded = estimated("mul.rn.f32 %r0, %r1, %r2; add.f32 %r3, %r0, %r4;");
  EXPECT_EQ(fused[Pipe::fp32], 1);
  EXPECT_EQ(rounded[Pipe::fp32], 2);
  EXPECT_EQ(fused.fp32_flops, 64);
  EXPECT_EQ(rounded.fp32_flops, 64);
}

TEST(CostEstimate, WideIntegersAndDivisionsTakeSeveralInstructions) {
  EXPECT_EQ(estimated("sub.u64 %d0, %d1, %d2;")[Pipe::integer], 2);
  EXPECT_GT(estimated("rem.s32 %r0, %r1, %r2;").all_instructions(), 15);
  EXPECT_GT(estimated("div.rn.f64 %d0, %d1, %d2;")[Pipe::fp64], 5);
}

TEST(CostEstimate, ATensorProductWeighsByItsShapeAndType) {
  const std::string registers =
      " {%r0, %r1, %r2, %r3}, {%r4, %r5, %r6, %r7}, {%r8, %r9}, {%r0, %r1, %r2, %r3};";
  const auto halves = estimated("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32" + registers);
  const auto tf32 = estimated("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32" + registers);
  EXPECT_EQ(halves[Pipe::tensor], 1);
  EXPECT_EQ(halves.tensor_flops, 2 * 16 * 8 * 16);
  EXPECT_EQ(tf32.tensor_flops, halves.tensor_flops / 2);
  EXPECT_EQ(tf32.tensor_work, halves.tensor_work);
}

TEST(CostEstimate, IsTheSameWhetherOrNotTheSliceKeepsTheArithmetic) {
  const std::string body = "ld.global.f32 %r0, [%in]; mul.f32 %r1, %r0, %r0; st.global.f32 [%own], %r1;";
  EXPECT_EQ(estimated(body)[Pipe::fp32], 1);
  EXPECT_EQ(estimated(body), estimated(body, sim::origin::kAnywhere));
}

TEST(CostEstimate, OnlyActiveLanesDoFlops) {
  EXPECT_EQ(run({.body = "fma.rn.f32 %r0, %r1, %r2, %r3;", .threads = 40}).kernel().timing->flops.fp32, 80);
}

}  // namespace
}  // namespace warpglass::testing
