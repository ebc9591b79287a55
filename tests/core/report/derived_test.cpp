#include <gmock/gmock.h>

#include <algorithm>
#include <functional>

#include "core/base/errors.h"
#include "core/report/contention.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/json.h"
#include "tests/core/report/sample_report.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::report {
namespace {

TEST(HitRate, NeedsMoreLinesThanTheDistance) {
  const Histogram histogram = sample_report().kernels[0].reuse->l1;
  EXPECT_EQ(hit_rate_at(histogram, 1), 20);
  EXPECT_EQ(hit_rate_at(histogram, 9), 20);
  EXPECT_EQ(hit_rate_at(histogram, 10), 50);
  EXPECT_EQ(hit_rate_at(histogram, UINT64_MAX), 50) << "an open-ended bin never counts as hits";
  EXPECT_EQ(hit_rate_at({}, 10), 0);
}

TEST(Derived, TheWorstLineWastesMostThoughAnotherCostsMore) {
  Kernel kernel = sample_report().kernels[0];
  kernel.lines[1].counters = {{counter::kWavefronts, 1000}, {counter::kIdealWavefronts, 1000}};
  EXPECT_EQ(excess_bytes(kernel.lines[0].counters), 56 * 32);
  EXPECT_EQ(worst_line(kernel), 0);
  EXPECT_EQ(worst_line({}), std::nullopt);
}

}  // namespace
}  // namespace warpglass::report
