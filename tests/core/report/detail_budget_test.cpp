#include "core/report/detail_budget.h"

#include <gmock/gmock.h>

#include "core/report/contention.h"
#include "core/report/validate.h"
#include "tests/core/report/sample_report.h"

namespace warpglass::report {
namespace {

TEST(DetailBudget, FailuresAndEachKernelsFirstAndCostliestKeepTheirDetails) {
  const Kernel sample = sample_report().kernels[0];
  DetailBudget budget(size_t{4} << 20);
  Report report;
  for (int i = 0; i < 300; ++i) {
    Kernel& launch = report.kernels.emplace_back(sample);
    launch.name = i < 200 ? "early" : "late";
    launch.status = i == 280 ? Status::fault : Status::completed;
    launch.counters = {{counter::kLoadSectors, i == 150 || i == 250 ? 1000 : 1}};
    budget.add(launch, report.kernels);
  }
  for (const int kept : {0, 1, 150, 200, 250, 280}) EXPECT_TRUE(report.kernels[kept].sets) << kept;
  const Kernel& cut = report.kernels[149];
  EXPECT_TRUE(cut.details_cut && !cut.sets && cut.sharing->block_pairs.empty());
  EXPECT_EQ(count_spans(cut).cut, count_spans(sample).kept + count_spans(sample).cut);
  EXPECT_EQ(cut.lines.size(), sample.lines.size());
  EXPECT_NO_THROW(validate(report));
}

TEST(DetailBudget, LaterTinyLaunchesHaveRoomOnlyIfTheyStandOut) {
  const auto launch_of = [](double sectors) {
    Kernel launch{.name = "k"};
    launch.counters[counter::kLoadSectors] = sectors;
    return launch;
  };
  DetailBudget budget;
  std::vector<Kernel> launches{launch_of(1 << 20)};
  budget.add(launches.back(), launches);
  for (size_t i = 0; i < DetailBudget::kMaxTinyLaunches; ++i) {
    EXPECT_TRUE(budget.has_room_for(launch_of(4)));
    budget.add(launches.emplace_back(launch_of(4)), launches);
  }
  Kernel next = launch_of(4);
  EXPECT_FALSE(budget.has_room_for(next));
  EXPECT_TRUE(budget.has_room_for(launch_of(1 << 19)));
  next.status = Status::fault;
  EXPECT_TRUE(budget.has_room_for(next));
  next = launch_of(4);
  next.name = "other";
  EXPECT_TRUE(budget.has_room_for(next));
}

}  // namespace
}  // namespace warpglass::report
