#include "tests/core/predict/whatif/what_if_fixture.h"

namespace warpglass::what_if_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Reordering, MatchesTheKernelThatLoadsItsJob) {
  const Prediction changed =
      predicted(example("traffic_columns"), {"reorder:kind"}, {"job_order", "progress"});
  const Prediction rewritten = predicted(example("traffic_grouped"), {}, {"jobs", "progress"});
  EXPECT_EQ(changed.kept_buffers.at("job_order"), rewritten.kept_buffers.at("jobs"));
  EXPECT_EQ(changed.kept_buffers.at("progress"), rewritten.kept_buffers.at("progress"));
  const report::Kernel& kernel = changed.report.kernels.back();
  for (const char* name : {kLoadRequests, kLoadSectors, kStoreSectors, kActiveLanes, kDivergentBranches})
    EXPECT_EQ(kernel.counters.at(name), rewritten.report.kernels.back().counters.at(name)) << name;
  EXPECT_EQ(kernel.what_ifs->front().groups->front().threads, 4096);
  EXPECT_FALSE(changed.report.kernels.front().what_ifs);

  const report::Kernel both = last_of(example("traffic"), {"soa:agents", "reorder:agents"});
  for (const char* name : {kLoadSectors, kStoreSectors, kActiveLanes})
    EXPECT_EQ(both.counters.at(name), kernel.counters.at(name)) << name;
}

Snippet dispatch(const std::string& more = "") {
  return {
      .body =
          R"(setp.ge.u32 %p1, %id, 90; @%p1 bra done; mad.wide.u32 %d0, %id, 8, %in; ld.global.u64 %d1, [%d0];
                     setp.eq.u64 %p0, %d1, 7; @%p0 bra done; st.global.u32 [%own], %id; done: )" +
          more,
      .declarations = ".shared .b32 word;",
      .blocks = 2,
      .threads = 50,
      .in = testing::table(90, [](uint32_t i) { return i % 3 == 0 ? 7 : 9; })};
}

TEST(Reordering, PadsEachGroupToWholeWarpsAndKeepsTheResult) {
  const testing::Result changed = run(with(dispatch(), {"reorder:in"}));
  EXPECT_EQ(changed.out, run(dispatch()).out);
  EXPECT_EQ(changed[kStoreRequests], 2);
  std::vector<std::pair<int64_t, uint64_t>> groups;
  for (const report::TagGroup& group : *changed.kernel().what_ifs->front().groups)
    groups.emplace_back(group.tag.value_or(-1), group.threads);
  EXPECT_THAT(groups, ElementsAre(std::pair(7, 30), std::pair(9, 60), std::pair(-1, 10)));
}

TEST(Reordering, IsRefusedWhereThreadsWorkTogether) {
  EXPECT_THAT(refusal(with(dispatch("bar.sync 0;"), {"reorder:in"})), HasSubstr("barrier"));
  EXPECT_THAT(refusal(with(dispatch("shfl.sync.down.b32 %r0, %id, 1, 31, -1;"), {"reorder:in"})),
              HasSubstr("shuffle"));
  EXPECT_THAT(refusal(with(dispatch("st.shared.u32 [word], %id;"), {"reorder:in"})), HasSubstr("'word'"));
  EXPECT_THAT(refusal(with(dispatch(), {"reorder:out"})), HasSubstr("no kernel loads a tag"));
  EXPECT_THAT(refusal_of(example("spmv"), {"reorder:starts"}), HasSubstr("no type tags"));
}

}  // namespace
}  // namespace warpglass::what_if_test
