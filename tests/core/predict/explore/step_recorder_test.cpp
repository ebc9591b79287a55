#include "core/report/replay/block_steps.h"
#include "tests/core/predict/explore/replayed.h"

namespace warpglass::testing {
namespace {

bool holds_line(const report::BlockSteps& block, report::CacheLevel level, size_t array, uint64_t byte,
                uint64_t cycle) {
  return std::ranges::any_of(block.stays[static_cast<size_t>(level)], [&](const report::Stay& stay) {
    return stay.array == array && stay.line == byte / kLineBytes && stay.cycles.contains(cycle);
  });
}

TEST(BlockSteps, OfATiledProductAreItsBandsItsTileAndItsBarriers) {
  for (const double sample : {1.0, 0.1}) {
    SCOPED_TRACE(sample);
    const Replayed product = Replayed::example("matmul_tiled", {.sample = sample}, {{"sm_count", "1"}});
    const auto block = product.ask({.steps = report::ChosenSteps{5 * 16 + 3}}).steps;
    EXPECT_EQ(block->is_alone, sample < 1);
    EXPECT_EQ(block->touched_bytes[product.array("a")], 16U * 256 * 4);
    EXPECT_EQ(block->touched_bytes[product.array("b")], 256U * 16 * 4);
    EXPECT_EQ(block->touched_bytes[product.array("c")], 16U * 16 * 4);
    ASSERT_EQ(block->steps.size(), block->count);
    EXPECT_TRUE(std::ranges::is_sorted(block->steps, {}, &report::Step::cycle));
    EXPECT_TRUE(std::ranges::is_sorted(block->steps, {}, &report::Step::barriers));

    const report::Step& last = block->steps.back();
    EXPECT_EQ(last.barriers, 32U);
    EXPECT_EQ(last.array, product.array("c"));
    EXPECT_EQ(last.origin + block->patterns[last.pattern].offsets[17],
              ((5 * 16 + 2 * last.warp + 1) * 256 + 3 * 16 + 1) * 4);
  }
}

TEST(BlockSteps, HitInL1OnlyWhatItHolds) {
  const Replayed product =
      Replayed::example("matmul", {}, {{"l1.sets", "64"}, {"l1.ways", "4"}, {"l1.index", "modulo"}});
  const auto block = product.ask({.steps = report::ChosenSteps{200}}).steps;
  std::array<uint64_t, 2> checked{};
  for (size_t index = 0; index < block->steps.size(); index += 7) {
    const report::Step& step = block->steps[index];
    const bool hits = (step.missed_lanes & 1) == 0;
    const bool was_held =
        holds_line(*block, report::CacheLevel::l1, step.array.value(), step.origin, step.cycle - 1);
    EXPECT_TRUE(was_held || !hits) << index;
    checked[0] += hits ? 1 : 0;
    checked[1] += was_held ? 0 : 1;
  }
  EXPECT_GT(std::ranges::min(checked), 20U);
  const report::Step& first = block->steps.front();
  EXPECT_FALSE(holds_line(*block, report::CacheLevel::l1, first.array.value(), first.origin,
                          block->steps.back().cycle));
  EXPECT_TRUE(holds_line(*block, report::CacheLevel::l2, first.array.value(), first.origin,
                         block->steps.back().cycle));
}

TEST(BlockSteps, StartWithWhatAnEarlierLaunchLeftInL2) {
  for (const uint32_t launches : {1U, 2U}) {
    const Replayed copies(
        {.body = "mad.wide.u32 %d1, %id, 128, %in; ld.global.u64 %d2, [%d1]; st.global.u64 [%own], %d2;",
         .launches = launches});
    const auto block = copies.ask({.steps = report::ChosenSteps{0}}).steps;
    EXPECT_EQ(holds_line(*block, report::CacheLevel::l2, copies.array("out"), 0, 0), launches == 2);
  }
}

TEST(BlockSteps, ComeInPages) {
  constexpr uint64_t kPage = report::BlockSteps::kPage;
  const Replayed loop({.body = "mov.u32 %r1, 0; again: mad.wide.u32 %d1, %r1, 4, %in; st.global.u32 [%d1], "
                               "%r1; add.u32 %r1, %r1, 1;"
                               "setp.lt.u32 %p1, %r1, " +
                               std::to_string(kPage + 10) + "; @%p1 bra again;"});
  const auto block = loop.ask({.steps = report::ChosenSteps{0, kPage}}).steps;
  EXPECT_EQ(block->count, kPage + 10);
  EXPECT_EQ(block->find(kPage - 1), nullptr);
  ASSERT_EQ(block->steps.size(), 10U);
  EXPECT_EQ(block->find(kPage + 9)->origin, 4 * (kPage + 9));
  EXPECT_EQ(block->runs.size(), 1U);
}

}  // namespace
}  // namespace warpglass::testing
