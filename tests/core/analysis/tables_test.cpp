#include "tests/core/analysis/profile_fixture.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

uint64_t total(const std::vector<std::vector<uint64_t>>& cells) {
  return std::accumulate(cells.begin(), cells.end(), uint64_t{0}, [](uint64_t sum, const auto& row) {
    return std::reduce(row.begin(), row.end(), sum);
  });
}

TEST(Tables, LinesBuffersBinsAndHeatmapsAllAddUpToTheKernel) {
  const report::Kernel kernel = predict_example("matmul").kernels.front();
  const auto sum_over = [](const auto& rows, const char* name) {
    return std::accumulate(rows.begin(), rows.end(), 0.0,
                           [&](double sum, const auto& row) { return sum + row.counters.at(name); });
  };
  for (const char* name : {kLoadRequests, kLoadSectors, kLoadHits, kStoreSectors, kL2Reads, kDramRead}) {
    EXPECT_EQ(sum_over(kernel.lines, name), kernel.counters.at(name)) << name;
    EXPECT_EQ(sum_over(kernel.buffers, name), kernel.counters.at(name)) << name;
  }
  for (const auto& [sets, reuse, misses] : {std::tie(kernel.sets->l1, kernel.reuse->l1, kernel.misses->l1),
                                            std::tie(kernel.sets->l2, kernel.reuse->l2, kernel.misses->l2)}) {
    uint64_t accesses = reuse.cold;
    for (const report::Bin& bin : reuse.bins) accesses += bin.count;
    EXPECT_EQ(total({sets.accesses}), accesses);
    EXPECT_EQ(total(sets.by_time.accesses), accesses);
    EXPECT_EQ(total(sets.by_sm.accesses), accesses);
    EXPECT_EQ(total(sets.by_time.misses),
              misses.compulsory + misses.capacity + misses.conflict + misses.sector + misses.bypass);
  }
  const auto classes = classes_of(*kernel.sharing);
  EXPECT_EQ(std::reduce(classes.begin(), classes.end()), kernel.counters.at(kGlobalSectors));
}

}  // namespace
}  // namespace warpglass::testing
