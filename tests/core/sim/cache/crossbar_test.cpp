#include "core/sim/cache/crossbar.h"

#include <gmock/gmock.h>

#include <vector>

namespace warpglass::cache {
namespace {

using ::testing::ElementsAre;

std::vector<events::LineId> lines_taken(Crossbar& crossbar, events::Cycle before) {
  std::vector<events::LineId> lines;
  for (auto taken = crossbar.take(before); !taken.empty(); taken = crossbar.take(before)) {
    for (const Transfer* transfer : taken) lines.push_back(transfer->line);
  }
  return lines;
}

TEST(Crossbar, HoldsBackWhatAnSmThatIsAheadHasSentUntilTheOthersHaveCaughtUp) {
  std::vector<Transfer> ahead{{{.time = 5}, 1}, {{.time = 150}, 2}, {{.time = 9000}, 3}};
  std::vector<Transfer> behind{{{.time = 120}, 4}, {{.time = 150}, 5}, {{.time = 200}, 6}};
  Crossbar crossbar;
  crossbar.send(ahead);
  EXPECT_THAT(lines_taken(crossbar, 100), ElementsAre(1));
  EXPECT_EQ(crossbar.first_time(), 150U);
  crossbar.send(behind);
  EXPECT_THAT(lines_taken(crossbar, 200), ElementsAre(4, 2, 5));
  EXPECT_THAT(lines_taken(crossbar, kNever), ElementsAre(6, 3));
  EXPECT_EQ(crossbar.first_time(), kNever);
}

}  // namespace
}  // namespace warpglass::cache
