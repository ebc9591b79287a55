#include <numeric>

#include "core/base/errors.h"
#include "core/report/replay/block_steps.h"
#include "core/report/replay/element_maps.h"
#include "tests/core/predict/explore/replayed.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

const report::Query kAllArrays{.arrays = report::Framing{}};

const report::ElementCell& element_at(const report::ElementMap& map, uint64_t row, uint64_t column) {
  return map.cells.at((row - map.region.row) * map.cells_across() + column - map.region.column);
}

uint64_t sum_over(const report::ElementMaps& maps, const auto& count) {
  uint64_t sum = 0;
  for (const report::ElementMap& map : maps.maps) {
    for (const report::ElementCell& cell : map.cells) sum += count(cell);
  }
  return sum;
}

TEST(ElementMaps, CountEachThreadsAccessesAndNameWhoMadeThem) {
  const Replayed product = Replayed::example("matmul");
  const auto maps = product.ask(kAllArrays).maps;
  const report::ElementCell& left = element_at(maps->maps[product.array("a")], 35, 200);
  EXPECT_EQ(left.accesses, 256U);
  EXPECT_EQ(left.writes, 0U);
  EXPECT_EQ(left.block.number, 2U * 16);
  EXPECT_TRUE(left.block.has_others);
  EXPECT_EQ(left.warp.number, 1);
  EXPECT_FALSE(left.warp.has_others);

  const report::ElementCell& result = element_at(maps->maps[product.array("c")], 35, 200);
  EXPECT_EQ(result.writes, 1U);
  EXPECT_EQ(result.block.number, 2U * 16 + 12);
  EXPECT_FALSE(result.block.has_others);
  EXPECT_GT(result.first_touch, left.first_touch);
  ASSERT_EQ(std::popcount(result.lines), 1);
  EXPECT_THAT(product.kernel().lines[maps->lines[std::countr_zero(result.lines)]].text,
              ::testing::HasSubstr("= sum"));
}

TEST(ElementMaps, HaveTheMissesOfThePredictionOnAnyNumberOfThreads) {
  const Replayed product = Replayed::example("matmul", {.threads = 2});
  const auto maps = product.ask(kAllArrays).maps;
  const report::Counters& counters = product.kernel().counters;
  constexpr uint64_t kPerSector = 8;
  const auto missed = [&](size_t level) {
    return sum_over(*maps, [&](const report::ElementCell& cell) { return cell.caching[level].misses; }) /
           kPerSector;
  };
  EXPECT_EQ(missed(0), counters.at(kGlobalSectors) - counters.at(kLoadHits) - counters.at(kStoreHits));
  uint64_t in_report = 0;
  for (const report::ArrayMap& map : product.kernel().arrays.value())
    in_report += std::reduce(map.l2_misses.begin(), map.l2_misses.end());
  EXPECT_EQ(missed(1), in_report);
  EXPECT_GE(2 * in_report * kSectorBytes, counters.at(kDramRead));  // a miss fetches two sectors
}

TEST(ElementMaps, OfASampledLaunchEqualThoseOfTheExactOne) {
  for (const char* name : {"matmul_tiled", "transpose_tiled", "spmv"}) {
    SCOPED_TRACE(name);
    const device::Settings small{{"sm_count", "1"}};
    const Replayed sampled = Replayed::example(name, {.sample = 0.1}, small);
    ASSERT_LT(sampled.kernel().sampled_fraction, 1);
    const Replayed exact = Replayed::example(name, {}, small);
    const auto from_census = sampled.ask(kAllArrays).maps;
    const auto from_replay = exact.ask(kAllArrays).maps;
    EXPECT_FALSE(from_census->time);
    ASSERT_EQ(from_census->maps.size(), from_replay->maps.size());
    const auto facts = [](const report::ElementCell& cell) {
      return std::tuple(cell.accesses, cell.writes, cell.block.number, cell.block.has_others,
                        cell.warp.number, cell.lines);
    };
    for (size_t array = 0; array < from_replay->maps.size(); ++array)
      EXPECT_TRUE(std::ranges::equal(from_census->maps[array].cells, from_replay->maps[array].cells, {},
                                     facts, facts))
          << array;
  }
}

TEST(ElementMaps, MergeTheElementsOfALargeArrayButNotInACloseUp) {
  const Replayed transpose = Replayed::example("transpose");
  const report::Detail detail =
      transpose.ask({.arrays = report::Framing{.close_ups = {{"out", {1000, 40, 24, 100}}}}});
  const size_t out = transpose.array("out");
  const report::ElementMap& whole = detail.maps->maps[out];
  EXPECT_LE(2 * whole.cells.size(), report::ElementMaps::kMaxCells);
  EXPECT_EQ(whole.cells.back().writes, uint64_t{1} << (whole.row_shift + whole.column_shift));
  const report::ElementMap& close = detail.close_ups->maps[out];
  EXPECT_EQ(close.cells.size(), 2400U);
  EXPECT_EQ(element_at(close, 1023, 139).block.number, 4U * 32 + 31);
  EXPECT_EQ(sum_over(*detail.close_ups, std::mem_fn(&report::ElementCell::accesses)), 2400U);
}

TEST(ElementMaps, TakeAnyRowLength) {
  const Replayed product = Replayed::example("matmul");
  const report::ElementMap map =
      product.ask({.arrays = report::Framing{{{"c", 1000}}}}).maps->maps[product.array("c")];
  EXPECT_EQ(map.shape.rows(), 66U);
  EXPECT_EQ(element_at(map, 65, 535).writes, 1U);
  EXPECT_EQ(element_at(map, 65, 536).writes, 0U);
  EXPECT_EQ(element_at(map, 1, 24).block.number, 0U);  // element 1024 starts the matrix's fifth row
}

TEST(ElementMaps, PlaceEveryAccessInTime) {
  const Replayed product = Replayed::example("matmul");
  const report::ElementMap map = product.ask(kAllArrays).maps->maps[product.array("b")];
  EXPECT_EQ(std::reduce(map.by_time.begin(), map.by_time.end()), 256U * 256 * 256);
  const auto first_column = [&](uint64_t row) {
    const auto start = map.by_time.begin() + static_cast<ptrdiff_t>(row * report::ElementMap::kTimeColumns);
    return std::find_if(start, map.by_time.end(), [](uint64_t count) { return count != 0; }) - start;
  };
  EXPECT_LT(first_column(0) + 100, first_column(255));
}

TEST(Replays, OfALongLaunchFirstGiveWhatFollowsFromAddresses) {
  // Ten million sectors, in few requests.
  const Replayed scattered({.body = "mov.u32 %r1, %tid.x; mad.wide.u32 %d1, %r1, 128, %in; mov.u32 %r2, 0; "
                                    "again: ld.global.u32 %r3, [%d1];"
                                    "add.u32 %r4, %r4, %r3; add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 4000; "
                                    "@%p1 bra again; st.global.u32 [%own], %r4;",
                            .blocks = 80,
                            .options = {.sample = 1}});
  const report::Query query{.arrays = report::Framing{}, .steps = report::ChosenSteps{3}};
  report::Detail interim;
  const report::Detail full =
      scattered.ask(query, {}, {}, [&](report::Detail early) { interim = std::move(early); });
  ASSERT_TRUE(interim.is_interim);
  EXPECT_EQ(interim.steps->runs, full.steps->runs);
  const auto accesses = std::mem_fn(&report::ElementCell::accesses);
  EXPECT_EQ(sum_over(*interim.maps, accesses), sum_over(*full.maps, accesses));

  const report::Detail resumed = scattered.ask(query, interim);
  EXPECT_FALSE(resumed.is_interim || resumed.steps->is_alone);
  EXPECT_TRUE(resumed.maps->time);
}

TEST(Replays, KeepWhatStillAppliesAndCanBeCancelled) {
  const Replayed product = Replayed::example("matmul");
  const report::Detail first = product.ask({.arrays = report::Framing{}, .steps = report::ChosenSteps{1}});
  const report::Detail other_block =
      product.ask({.arrays = report::Framing{}, .steps = report::ChosenSteps{2}}, first);
  EXPECT_EQ(other_block.maps, first.maps);
  EXPECT_NE(other_block.steps, first.steps);
  const report::Detail other_time = product.ask(
      {.time = report::Cycles{0, 999}, .arrays = report::Framing{}, .steps = report::ChosenSteps{1}}, first);
  EXPECT_NE(other_time.maps, first.maps);
  EXPECT_EQ(other_time.steps, first.steps);

  std::stop_source source;
  source.request_stop();
  EXPECT_THROW(product.ask(kAllArrays, {}, source.get_token()), Cancelled);
}

}  // namespace
}  // namespace warpglass::testing
