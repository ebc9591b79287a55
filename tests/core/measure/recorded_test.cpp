// recorded/ holds what `warpglass measure resources/examples/NAME.toml -o NAME.json` wrote on real GPUs.

#include <gmock/gmock.h>

#include <algorithm>

#include "core/predict/predict.h"
#include "core/report/json.h"

namespace warpglass::testing {
namespace {

TEST(Recorded, APredictionHasTheGpusExactCounters) {
  using namespace report::counter;
  const std::filesystem::path root(WARPGLASS_SOURCE_DIR);
  size_t reports = 0;
  for (const auto& entry : std::filesystem::directory_iterator(root / "tests/core/measure/recorded")) {
    const std::string name = entry.path().stem();
    SCOPED_TRACE(name);
    ++reports;
    const report::Report recorded = report::read_report(entry.path());
    ASSERT_EQ(recorded.origin, report::Origin::measured);
    const report::Kernel& measured = recorded.kernels.at(0);
    launch::LaunchFile file = launch::read_launch_file(root / "resources/examples" / (name + ".toml"));
    file.device = recorded.device.name;
    file.launches.at(0).registers = measured.occupancy.value().registers;
    Progress progress;
    const report::Kernel predicted = predict(prepare_job(file), {.sample = 1}, progress).report.kernels.at(0);

    EXPECT_EQ(predicted.occupancy.value().blocks_per_sm, measured.occupancy->blocks_per_sm);
    EXPECT_EQ(predicted.occupancy->shared_carve_out, measured.occupancy->shared_carve_out);
    for (const char* counter : {kLoadRequests, kStoreRequests, kLoadSectors, kStoreSectors, kSharedLoads,
                                kSharedStores, kGlobalSectors, kWavefronts})
      EXPECT_EQ(predicted.counters.at(counter), measured.counters.at(counter)) << counter;
    ASSERT_GE(measured.lines.size(), 2);
    for (const report::Line& line : measured.lines) {
      const auto same = std::ranges::find(predicted.lines, line.line, &report::Line::line);
      ASSERT_NE(same, predicted.lines.end()) << line.text;
      for (const char* counter : {kLoadRequests, kStoreRequests, kGlobalSectors, kWavefronts})
        EXPECT_EQ(same->counters.at(counter), line.counters.at(counter)) << counter << line.text;
    }
  }
  EXPECT_GE(reports, 3);
}

}  // namespace
}  // namespace warpglass::testing
