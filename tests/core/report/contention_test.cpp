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

TEST(Contention, CuttingKeepsTheEarliestSpansOfAllLocksAndCountsTheRest) {
  Kernel kernel = sample_report().kernels[0];
  kernel.locks->at(1).spans[0] = {33, 20, 20, 200};
  keep_earliest_spans(kernel, 2);
  EXPECT_EQ(kernel.locks->at(0).spans.size(), 1);
  EXPECT_EQ(kernel.locks->at(0).spans_cut, 3);
  EXPECT_EQ(kernel.locks->at(1).spans.size(), 1);
  keep_earliest_spans(kernel, 0);
  EXPECT_EQ(count_spans(kernel).cut, 5);
}

}  // namespace
}  // namespace warpglass::report
