#include "tests/views/views_fixture.h"
#include "views/figures/pages/source_page.h"
#include "views/figures/pages/summary.h"
#include "views/source/line_notes.h"

namespace warpglass::views {
namespace {

using ::testing::HasSubstr;

class LineTime : public testing::QtFixture {
 protected:
  static LineNote note_at(const Subject& subject, uint32_t line, Measure measure = Measure::time) {
    return source_notes(subject, measure).at("src/k.cu").by_line.at(line);
  }

  report::Report report = report::timed_report();
  report::Kernel& kernel = report.kernels[0];
};

TEST_F(LineTime, TheMarginShowsItWithWhatAFixWouldSave) {
  kernel.findings->front().saving_ns = 60'000;
  EXPECT_EQ(note_at({report}, 9).share, 0.75);
  EXPECT_EQ(note_at({report}, 7).cost, 100'000);
  EXPECT_EQ(note_at({report}, 7).waste, 60'000);
  EXPECT_THAT(note_at({report}, 7).tooltip, HasSubstr("40% waiting for other warps at a barrier"));
  EXPECT_EQ(note_at({report}, 7, Measure::traffic).cost, 2048);
  kernel.stalls.reset();
  EXPECT_EQ(note_at({report}, 7).cost, 2048) << "an older report has only traffic";
}

TEST_F(LineTime, TheTableAndThePageShowIt) {
  EXPECT_EQ(column_of(lines_table({report}), "Time").cells[1].text, "300 µs · 75%");
  EXPECT_THAT(source_html({report}), HasSubstr(">75%<"));
}

TEST_F(LineTime, ItsChangeIsThatOfItsTimeAndNotOfItsShare) {
  const report::Report baseline = report;
  kernel.counters[report::kDuration] = 200'000;
  kernel.stalls = report::Stalls{{report::stall::kLongScoreboard, 500}};
  kernel.lines[1].stalls = report::Stalls{{report::stall::kLongScoreboard, 250}};
  const Subject subject{report, {}, &baseline, Baseline::against};
  EXPECT_EQ(note_at(subject, 9).change.marked(), "−66.7% ✓");
  EXPECT_EQ(note_at(subject, 7).change.text, "");
  EXPECT_EQ(total_change_text(subject, Measure::time), "Current is 2× faster than Baseline");
  const std::string page = summary_page(subject);
  EXPECT_LT(page.find("2× faster"), page.find("About 200"));
  EXPECT_THAT(make_figure(figure_kind_named("compare"), subject).remarks.at(0).text, HasSubstr("2× faster"));
}

}  // namespace
}  // namespace warpglass::views
