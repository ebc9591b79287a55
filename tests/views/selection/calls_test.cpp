#include "views/selection/calls.h"

#include <gmock/gmock.h>

#include "views/figures/pages/line_details.h"
#include "views/source/line_notes.h"

namespace warpglass::views {
namespace {

report::Report library_report() {
  const report::CallStack stack{{"lib.h", 3, "get"}, {"k.cu", 9, "k"}};
  report::Line line{.file = "lib.h",
                    .line = 3,
                    .accesses = {{.requests = 1, .actual = 32, .ideal = 4, .call_stack = stack}}};
  line.counters[report::counter::kLoadSectors] = 32;
  return {.kernels = {
              {.lines = {line},
               .findings = {{{.file = "lib.h", .line = 3, .call_stack = stack}}},
               .call_sites = {{{"k.cu", 9, "  copy(a, b);", line.counters, {}, {{stack[0], 1024, 896}}}}}}}};
}

TEST(ChosenCalls, TheSourceOpensOnTheUsersLineUntilALibraryLineIsChosen) {
  const report::Report report = library_report();
  const report::Kernel& kernel = report.kernels[0];
  EXPECT_EQ(shown_position(kernel, {})->file, "k.cu");
  const Selection called = with_pick({}, pick_of(kernel, kernel.call_sites->front()));
  EXPECT_EQ(called.line, 0);
  EXPECT_EQ(shown_position(kernel, called)->line, 9);
  EXPECT_THAT(line_details_page({report, called}), ::testing::HasSubstr("get at lib.h:3"));
  EXPECT_EQ(shown_position(kernel, with_pick(called, {.line = 0}))->file, "lib.h");
}

TEST(ChosenCalls, TheMarginHasACallsInclusiveCostAndItsFinding) {
  const report::Report report = library_report();
  const LineNote note = source_notes({report, {}}, Measure::traffic).at("k.cu").by_line.at(9);
  EXPECT_TRUE(note.is_inclusive);
  EXPECT_EQ(note.cost, 1024);
  EXPECT_EQ(note.mark, LineNote::Mark::finding);
}

}  // namespace
}  // namespace warpglass::views
