#include "tests/core/predict/whatif/what_if_fixture.h"

namespace warpglass::what_if_test {
namespace {

TEST(WhatIfs, GiveAnOrdinaryReportOnAnyNumberOfThreads) {
  const Job job = prepare_job(example("traffic"));
  const auto json_on = [&](unsigned threads) {
    Progress progress;
    const Specs specs{"soa:agents", "reorder:agents", "blocks:sharing"};
    return report::to_json(predict(job, {.threads = threads, .what_ifs = specs}, progress).report);
  };
  const std::string json = json_on(1);
  EXPECT_TRUE(json == json_on(3));
  const testing::ScratchFolder folder;
  EXPECT_TRUE(json == report::to_json(report::read_report(folder.write("report.json", json))));
}

}  // namespace
}  // namespace warpglass::what_if_test
