#include "tests/views/views_fixture.h"
#include "views/figures/compare/sides.h"
#include "views/figures/pages/lock_tables.h"
#include "views/figures/pages/summary.h"
#include "views/figures/pages/table_text.h"
#include "views/source/line_notes.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Baselines : public Views {
 protected:
  Baselines() {
    kernel.status = report::Status::completed;
    baseline = report;
    for (report::Traffic* part :
         std::array<report::Traffic*, 3>{&kernel, &kernel.lines[0], &kernel.buffers[0]})
      part->counters[report::counter::kLoadSectors] = 16;
    kernel.counters[report::counter::kL1HitRate] = 2.5;
    kernel.lines[0].line = 9;
    kernel.lines[1] = {{}, "src/k.cu", 12, "  atomicAdd(&total, 1);"};
    kernel.findings->clear();
  }

  report::Report baseline;
  const Subject subject{report, {}, &baseline, Baseline::against};
};

TEST_F(Baselines, TablesShowSignedChangesWithVerdictsInWords) {
  const Table lines = lines_table(subject);
  EXPECT_EQ(column_of(lines, "Cost").cells.at(0).change.marked(), "−75% ✓");
  EXPECT_EQ(lines.columns[0].cells.at(1).change.text, "only Current");
  EXPECT_EQ(lines.columns[0].cells.at(2).change.text, "only Baseline");
  EXPECT_EQ(column_of(buffers_table(subject), "Cost").cells.at(0).change.in_words(), "−75% better");
  const Table counters = counters_table(subject);
  EXPECT_THAT(
      table_tsv(counters, {counters.natural_order()[0], counters.natural_order()[1]}, Numbers::as_shown),
      AllOf(HasSubstr("Global load sectors\t16\t64\t−75% better"), HasSubstr("−10.0 points\t")))
      << "a rate over a quarter of the sectors has no verdict";
  EXPECT_THAT(summary_page(subject), AllOf(HasSubstr("−75% better"), HasSubstr("Baseline: 2 KiB"),
                                           HasSubstr("Found only in Baseline: Uncoalesced at k.cu:7")));
}

TEST_F(Baselines, CompareRunsFromTheBaselineAndATableTowardsItsOwnValues) {
  for (const Subject& shown : {subject, Subject{baseline, {}, &report, Baseline::report}}) {
    EXPECT_EQ(column_of(lines_table(shown), "Cost").cells.at(0).change.text,
              &shown.report == &report ? "−75%" : "+300%");
    const Figure bars = make_figure(figure_kind_named("compare"), shown);
    EXPECT_EQ(bars.legend.at(0).label, "Baseline");
    EXPECT_EQ(bars.rows.at(0).panels.at(0).labels.at(4).text, "−75% ✓") << "what changed comes first";
    EXPECT_EQ(launch_differences_table(shown).note, "Baseline → Current.");
  }
}

TEST_F(Baselines, TheSourceMarginShowsThatSameChange) {
  const auto change_at = [](const Subject& shown, uint32_t line) {
    return source_notes(shown, Measure::traffic).at("src/k.cu").by_line.at(line).change.marked();
  };
  EXPECT_EQ(change_at(subject, 9), "−75% ✓");
  EXPECT_EQ(change_at({baseline, {}, &report, Baseline::report}, 7), "+300% ✗");
  kernel.what_ifs = {{report::WhatIf{.spec = "soa:in"}}};
  baseline.kernels[0].what_ifs.reset();
  EXPECT_EQ(change_at({baseline, {}, &report}, 7), "+300% ✗") << "this is the value from before the what-if";
}

TEST_F(Baselines, NeitherAMeasurementNorAHangIsBetterOrWorse) {
  const auto cost = [&] { return column_of(lines_table(subject), "Cost").cells.at(0).change.in_words(); };
  baseline.origin = report::Origin::measured;
  EXPECT_EQ(cost(), "−75%");
  baseline.origin = report::Origin::predicted;
  baseline.kernels[0].status = report::Status::deadlock;
  EXPECT_EQ(cost(), "−75%");
  EXPECT_EQ(change_between({50}, {49.999}, report::CounterTerm::Unit::percent, Aim::higher).in_words(),
            "under 0.01 points");
}

TEST_F(Baselines, EachFigureShowsTheBaseline) {
  kernel.coalescing->degree_pct = 100;
  kernel.lock_tables[0].failed_attempts = 26;
  const auto labels = [&](const char* name) {
    return labels_of(make_figure(figure_kind_named(name), subject));
  };
  EXPECT_THAT(labels("reuse"), HasSubstr("Baseline, in outline"));
  EXPECT_EQ(make_figure(figure_kind_named("sets"), subject).rows.at(0).panels.at(2).title, "Baseline");
  EXPECT_THAT(labels("coalescing"), HasSubstr("+96.9 points ✓"));
  EXPECT_THAT(
      make_figure(figure_kind_named("sharing"), subject).rows.at(0).panels.at(0).probe({50, 0.5}).text,
      HasSubstr("(Baseline: 5)"));
  EXPECT_THAT(make_figure(figure_kind_named("locks"), subject).remarks.at(5).text,
              AllOf(StartsWith("Completed"), HasSubstr("+100% worse")));
}

}  // namespace
}  // namespace warpglass::views
