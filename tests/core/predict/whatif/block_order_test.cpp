#include "tests/core/predict/whatif/what_if_fixture.h"

namespace warpglass::what_if_test {
namespace {

/// Each block reads a line for its column and a line for its row, from an L2 of few lines.
Job rows_and_columns(const std::string& location, const Dim3& grid, const device::Settings& settings) {
  Job job = job_of(Snippet{.body = location + R"(mov.u32 %r2, %tid.x; mad.wide.u32 %d0, %r2, 4, %in;
                                              mad.wide.u32 %d1, %r0, 128, %d0; ld.global.u32 %r3, [%d1];
                                              mad.wide.u32 %d2, %r1, 128, %d0; ld.global.u32 %r4, [%d2+65536];
                                              add.u32 %r5, %r3, %r4; st.shared.u32 [word], %r5;)",
                           .declarations = ".shared .b32 word;",
                           .settings = settings});
  job.workload.launches[0].grid = grid;
  return job;
}

constexpr const char* kPlainPlace = "mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ctaid.y;";

TEST(BlockOrder, TilesMatchASwizzledKernel) {
  const device::Settings tiny{{"sm_count", "1"}, {"blocks_per_sm", "1"}, {"l1.sets", "1"}, {"l1.ways", "10"}};
  constexpr const char* kSwizzled = R"(rem.u32 %r6, %first, 16; div.u32 %r7, %first, 16;
      rem.u32 %r8, %r6, 4; rem.u32 %r9, %r7, 8; mad.lo.u32 %r0, %r9, 4, %r8;
      div.u32 %r8, %r6, 4; div.u32 %r9, %r7, 8; mad.lo.u32 %r1, %r9, 4, %r8;)";
  const Job plain = rows_and_columns(kPlainPlace, {32, 8, 1}, tiny);
  const double changed = kernel_of(plain, {"blocks:tiles:4"}).counters.at(kL2Reads);
  EXPECT_EQ(changed, kernel_of(rows_and_columns(kSwizzled, {256, 1, 1}, tiny)).counters.at(kL2Reads));
  EXPECT_LT(changed, kernel_of(plain).counters.at(kL2Reads));
}

TEST(BlockOrder, SharingPutsASquareOfBlocksOnEachSm) {
  for (const uint32_t side : {16, 32}) {  // with the whole matrix, and with that of a corner
    const Job job =
        rows_and_columns(kPlainPlace, {side, side, 1},
                         {{"sm_count", std::to_string(side * side / 16 + 1)}, {"blocks_per_sm", "16"}});
    EXPECT_LT(kernel_of(job, {"blocks:sharing"}).counters.at(kL2Reads),
              0.75 * kernel_of(job).counters.at(kL2Reads));
  }
}

TEST(BlockOrder, StartsEachBlockOnce) {
  for (const Dim3& grid : {Dim3{7, 5, 3}, Dim3{40, 9, 1}, Dim3{2, 2, 1}}) {
    for (const char* spec : {"blocks:tiles:3:2", "blocks:tiles:64", "blocks:sharing"}) {
      const Job job = rows_and_columns(kPlainPlace, grid, {{"sm_count", "3"}});
      const auto order = whatif::variant_of(job, {.what_ifs = {spec}}).launches[0].changes.block_order;
      std::set<uint64_t> started;
      for (uint64_t turn = 0; turn < volume(grid); ++turn) started.insert(order(turn));
      EXPECT_EQ(started.size(), volume(grid)) << spec;
      EXPECT_EQ(*started.rbegin(), volume(grid) - 1) << spec;
    }
  }
}

}  // namespace
}  // namespace warpglass::what_if_test
