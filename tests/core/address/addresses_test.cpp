#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/address/print.h"
#include "tests/core/address/accesses.h"
#include "tests/core/address/kernels.h"

namespace warpglass::address {
namespace {

using ::testing::EndsWith;

/// The expression, the lane, iteration and block strides, and the pattern.
std::string summary_of(const Access& access) {
  return fmt::format("{} | {} | {} | {} | {}", access.expression, access.lane_stride, access.iteration_stride,
                     access.block_stride, access.pattern);
}

TEST(Addresses, HaveStridesAndAPattern) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"touch i;", "a + 4*(blockDim.x*blockIdx.x + threadIdx.x) | 4 |  | 4*blockDim.x | unit stride"},
      {"touch N;", "a + 4*n | 0 |  | 0 | broadcast"},
      {"mul.lo.s32 %r1, t, N; touch %r1;", "a + 4*threadIdx.x*n | 4*n |  | 0 | strided"},
      {"sub.s32 %r1, N, t; touch %r1;", "a + 4*(n - threadIdx.x) | -4 |  | 0 | unit stride"},
      {"and.b32 %r1, t, 31; touch %r1;", "a + 4*(threadIdx.x%32) | 4 |  | 0 | unit stride"},
      {"shr.u32 %r1, t, 5; touch %r1;", "a + 4*(threadIdx.x/32) | 0 |  | 0 | broadcast"},
      {"shl.b32 %r1, t, 1; or.b32 %r1, %r1, 1; touch %r1;", "a + 4*(2*threadIdx.x + 1) | 8 |  | 0 | strided"},
      {"xor.b32 %r1, t, 1; touch %r1;", "a + 4*(threadIdx.x ^ 1) |  |  | 0 | irregular"},
      {"shfl.sync.up.b32 %r1, N, 1, 0, -1; touch %r1;", "a + 4*%r1 |  |  |  | irregular"},
      {"ld.global.s32 %r1, [B]; add.s32 %r1, %r1, t; touch %r1;",
       "a + 4*(threadIdx.x + b[0]) | 4 |  | 0 | unit stride"},
      {kGather, "a + 4*b[threadIdx.x] |  |  | 0 | indirect"},
      {kBranch, "a + 4*(threadIdx.x + (threadIdx.x < n ? 0 : -n)) |  |  | 0 | irregular"},
      {kNestedLoops, "a + 4*(64*j*n + 2*k + threadIdx.x) | 4 | 8 | 0 | unit stride"},
      {kHalvingLoop, "a + 4*(threadIdx.x + (64 >> k)) | 4 |  | 0 | unit stride"},
      {"mov.u64 %rd1, A; again: ld.global.u64 %rd1, [%rd1]; bra again;", "%rd1 | 0 |  | 0 | broadcast"}};
  for (const auto& [body, expected] : cases) EXPECT_EQ(summary_of(last_access(body)), expected);
}

TEST(Addresses, ABlockSizeStandsInForBlockDim) {
  EXPECT_EQ(summary_of(last_access(kGridStrideLoop, Dim3{16, 1, 1})),
            "a + 4*(16*k*gridDim.x + 16*blockIdx.x + threadIdx.x) | 4 | 64*gridDim.x | 64 | unit stride");
  EXPECT_EQ(last_access("mov.u32 %r1, %tid.y; touch %r1;", Dim3{1, 64, 1}).pattern, "unit stride");
}

TEST(Addresses, AnUnrolledLoopAndItsRemainderReadAsTheSourceDid) {
  const auto accesses = accesses_in(kernel_with(kUnrolledLoop), Dim3{16, 1, 1});
  ASSERT_EQ(accesses.size(), 3U);
  EXPECT_EQ(summary_of(accesses[0]),
            "a + 4*(k*n + 16*blockIdx.x + threadIdx.x) | 4 | 4*n | 64 | unit stride");
  EXPECT_EQ(accesses[1].expression, "a + 4*((k + 1)*n + 16*blockIdx.x + threadIdx.x)");
  EXPECT_EQ(summary_of(accesses[2]), summary_of(accesses[0]));
}

TEST(Addresses, DivisionByAConstantIsRecognised) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"mul.wide.u32 %rd1, N, -1431655765; shr.u64 %rd1, %rd1, 33; cvt.u32.u64 %r1, %rd1;", "n/3"},
      {"mul.hi.s32 %r1, N, 1431655766; shr.u32 %r2, %r1, 31; add.s32 %r1, %r1, %r2;", "n/3"},
      {"mul.hi.s32 %r1, N, -1840700269; add.s32 %r1, %r1, N; shr.u32 %r2, %r1, 31; shr.s32 %r1, %r1, 2;"
       "add.s32 %r1, %r1, %r2; mul.lo.s32 %r1, %r1, 7; sub.s32 %r1, N, %r1;",
       "n%7"},
      {"mul.hi.u32 %r1, N, 613566757; sub.s32 %r2, N, %r1; shr.u32 %r2, %r2, 1; add.s32 %r1, %r1, %r2;"
       "shr.u32 %r1, %r1, 2;",
       "n/7"},
      {"shr.s32 %r1, N, 31; shr.u32 %r1, %r1, 27; add.s32 %r1, N, %r1; shr.s32 %r1, %r1, 5;", "n/32"},
      {"mul.hi.u32 %r1, N, 123456789;", "n*123456789 >> 32"}};
  for (const auto& [body, index] : cases) {
    EXPECT_EQ(last_access(body + "touch %r1;").expression, "a + 4*(" + index + ")");
  }
}

TEST(Addresses, EveryKindOfAccessIsCovered) {
  const auto accesses = accesses_in(kernel_with(R"(
      .shared .b8 _ZZ1kvE4tile[512]; .local .b8 __local_depot0[8];
      mov.u32 %r1, _ZZ1kvE4tile; mad.lo.s32 %r1, t, 16, %r1;
      ld.const.u32 %r2, [table]; ldu.global.v2.u32 {%r2, %r3}, [B]; red.add.u32 [A+4], 1;
      cp.async.cg.shared.global [%r1], [B], 16;
      ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r2}, [%r1];
      wmma.store.d.sync.aligned.row.m16n16k16.global.f32 [A], {%r2}, 16;
      cvta.local.u64 %rd1, __local_depot0; st.u8 [%rd1+3], 0;)",
                                                ".const .u32 table;"));
  std::string text;
  for (const Access& access : accesses)
    text += fmt::format("{} {} {}; ", access.operation, access.width, access.expression);
  EXPECT_EQ(
      text,
      "load 8 b; atomic 4 a + 4; load 16 b; store 16 tile + 16*threadIdx.x; load 16 tile + 16*threadIdx.x; "
      "store 32 a; store 1 stack + 3; ");
  EXPECT_EQ(accesses.at(1).space, ptx::Space::global);
  EXPECT_EQ(accesses.at(3).space, ptx::Space::shared);
  EXPECT_EQ(accesses.at(6).space, ptx::Space::local);
}

TEST(Addresses, StructFieldsAreNamedByOffset) {
  const auto accesses =
      accesses_in(R"(.version 8.0 .entry k(.param .align 8 .b8 view[16]) { .reg .b64 a; .reg .b32 n;
      ld.param.u64 a, [view]; ld.param.u32 n, [view+8]; mad.wide.s32 a, n, 4, a; st.global.u32 [a], 0; })");
  EXPECT_EQ(accesses.at(0).expression, "view.field0 + 4*view.field8");
}

TEST(Addresses, ACalledFunctionSpeaksOfItsOwnParameters) {
  const std::string callee = R"(.func mark(.reg .b64 row, .param .b32 at) { .reg .b32 r; .reg .b64 a;
      ld.param.b32 r, [at]; mad.wide.s32 a, r, 4, row; st.u32 [a], 0; ret; })";
  const auto called_with = [&](const std::string& argument) {
    const std::string call = "{ .param .b32 x; st.param.b32 [x], " + argument + "; call mark, (A, x); }";
    return summary_of(accesses_in(kernel_with(call, callee)).at(0));
  };
  EXPECT_EQ(called_with("N"), "row + 4*at | 0 |  | 0 | broadcast");
  EXPECT_EQ(called_with("t"), "row + 4*at |  |  | 0 | irregular");
}

TEST(Addresses, StayBoundedWhenTheyWouldExplode) {
  std::string squares = "add.s32 %r1, i, N;", minima = "mov.u32 %r1, i;";
  for (int step = 0; step < 2000; ++step) squares += "mad.lo.s32 %r1, %r1, %r1, t; xor.b32 %r1, %r1, i;";
  for (int step = 0; step < 20; ++step) minima += "min.s32 %r1, %r1, i; add.s32 %r1, %r1, N;";
  EXPECT_LE(last_access(squares + "touch %r1;").expression.size(), kMaxExpressionLength);
  EXPECT_THAT(last_access(minima + "touch %r1;").expression, EndsWith("..."));
}

}  // namespace
}  // namespace warpglass::address
