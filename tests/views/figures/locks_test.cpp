#include "tests/views/views_fixture.h"
#include "views/figures/pages/lock_tables.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using LocksFigure = Views;

TEST_F(LocksFigure, TheExportHoldsTheChainTheCutsAndTheUnit) {
  for (const char* rows : {"lock", "warp", "thread"}) {
    EXPECT_THAT(labels_of(figure("locks", {{"rows", rows}})),
                AllOf(HasSubstr("lanes <i>wait"), HasSubstr("held by thread 33"), HasSubstr("Take turns."),
                      HasSubstr("Wait-for graph"), HasSubstr("Seed\n11"), HasSubstr("latest 2 of 5 spans"),
                      HasSubstr("6 less contended locks"), HasSubstr("model cycles")));
  }
}

TEST_F(LocksFigure, WithNoLockOrNoSpanASentenceSaysSo) {
  kernel.locks = {{report::Lock{.spans_cut = 3}}};
  EXPECT_THAT(labels_of(figure("locks")), HasSubstr("none of its locks' spans"));
  kernel.locks->clear();
  EXPECT_THAT(labels_of(figure("locks")), AllOf(HasSubstr("No lock was found"), HasSubstr("lanes <i>wait")));
  EXPECT_THAT(locks_table({report, {}}).note, HasSubstr("No lock was found"));
}

TEST_F(LocksFigure, ALockNarrowsATimelineOfThreads) {
  const auto title = [&](std::optional<size_t> lock) {
    return make_figure(figure_kind_named("locks"), {report, {.lock = lock}}, {{"rows", "thread"}})
        .rows[0]
        .panels[0]
        .title;
  };
  EXPECT_EQ(title({}), "Holds and waits of 4 threads");
  EXPECT_EQ(title(1), "Holds and waits of 2 threads, for flag+0 in block 3");
}

}  // namespace
}  // namespace warpglass::views
