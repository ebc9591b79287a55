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

using ::testing::HasSubstr;

TEST(Readable, RoundsWithoutMisleading) {
  EXPECT_EQ(with_commas(1234567), "1,234,567");
  EXPECT_EQ(readable_count(9999), "9,999");
  EXPECT_EQ(readable_count(999999), "1 M");
  EXPECT_EQ(readable_bytes(1536), "1.5 KiB");
  EXPECT_EQ(readable_bytes(1023), "1023 B");
  EXPECT_EQ(readable_percent(99.99), ">99.9%");
  EXPECT_EQ(readable_percent(0.001), "<0.1%");
  EXPECT_EQ(counted(2, "miss"), "2 misses");
}

TEST(Readable, ACaptionSaysHowTheFiguresWereMade) {
  const Report report = sample_report();
  EXPECT_THAT(caption_of(report, report.kernels[0]),
              HasSubstr("NVIDIA A100, l1.ways=4 · predicted from 25% of the work · incomplete (fault)"));
}

}  // namespace
}  // namespace warpglass::report
