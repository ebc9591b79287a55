#include <QAbstractButton>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QTableView>
#include <QTextBrowser>

#include "tests/views/views_fixture.h"
#include "views/figures/compare/sides.h"
#include "views/figures/pages/lock_tables.h"
#include "views/figures/pages/summary.h"
#include "views/figures/pages/table_text.h"
#include "views/plot/theme.h"
#include "views/selection/line_match.h"
#include "views/selection/relations.h"
#include "views/source/line_notes.h"
#include "views/widgets/selection_bar.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

const Column& column_of(const Table& table, const std::string& title) {
  return table.columns.at(std::ranges::find(table.columns, title, &Column::title) - table.columns.begin());
}

class Linking : public Views {
 protected:
  QTableView& grid() const { return *pane.currentWidget()->findChild<QTableView*>(); }
  QAbstractButton& button(const char* name) const { return *bar->findChild<QAbstractButton*>(name); }
  std::string tab() const { return pane.tabText(pane.currentIndex()).toStdString(); }
  std::string strip_text() const { return strip->text().toStdString(); }

  void click_row(int row) const {
    QTest::mouseClick(grid().viewport(), Qt::LeftButton, {},
                      grid().visualRect(grid().model()->index(row, 0)).center());
  }

  static void drag(Plot& plot, QPoint from, QPoint to) {
    QTest::mousePress(&plot, Qt::LeftButton, {}, from);
    QTest::mouseMove(&plot, to);
    QTest::mouseRelease(&plot, Qt::LeftButton, {}, to);
  }

  std::unique_ptr<QWidget> bar{new_selection_bar(pane)};
  std::unique_ptr<QLabel> strip{static_cast<QLabel*>(new_relation_strip(pane))};
};

TEST_F(Linking, OneClickOnAHotSetNamesItsLinesAndBuffers) {
  kernel.sets->l2.accesses[601] = 988;
  kernel.sets->l2.groups[150] = {{{"k.cu:9", 750}, {"cut.cu:3", 250}}, {{report::kMarkupName, 1000}}};
  Plot& plot = plot_of_tab("Sets");
  QTest::mouseClick(&plot, Qt::LeftButton, {}, pixel_at(plot, 0.3, 1 - 608.0 / 1022));  // a row or two off
  ASSERT_EQ(pane.selection().sets, (ChosenSets{CacheLevel::l2, 150}));
  EXPECT_THAT(highlighted_lines(kernel, pane.selection()), ElementsAre(1));
  EXPECT_THAT(strip_text(), AllOf(HasSubstr("L2 sets 600 to 603"), HasSubstr("k.cu:9</a> (75%)"),
                                  HasSubstr("cut.cu:3 (25%)"), HasSubstr("copy&lt;b&gt;")));
  const Figure exported = *pane.current_figure();
  EXPECT_EQ(exported.rows.at(0).panels.at(0).highlights.at(0).y->from, 600);
  EXPECT_THAT(exported.note, HasSubstr("k.cu:9 (75%)"));

  const Table lines = lines_table(*pane.subject());
  EXPECT_THAT(lines.natural_order(), ElementsAre(1, 0));
  EXPECT_EQ(column_of(lines, "Accesses to\nthe sets").cells.at(1).text, "750");
  EXPECT_TRUE(buffers_table(*pane.subject()).row(0).is_related);
}

TEST_F(Linking, ALineOrABufferNarrowsReuseOnlyIfTheReportHoldsItsHistogram) {
  kernel.lines[0].reuse->l1 = {1, {{8, 9, 6}}};
  const Figure line = figure("reuse", {}, 0);
  EXPECT_EQ(line.title, "Reuse distance of k.cu:7");
  EXPECT_THAT(line.rows.at(0).panels.at(0).title, HasSubstr("7 line accesses"));
  const Figure shared = figure("reuse", {}, 1);
  EXPECT_EQ(shared.title, "Reuse distance");
  EXPECT_THAT(shared.note, HasSubstr("k.cu:9 has no access"));

  show_tab("Buffers");
  pane.pick({.line = 1});
  click_row(0);
  EXPECT_EQ(pane.selection(), (Selection{.buffer = 0}));
  EXPECT_THAT(highlighted_lines(kernel, pane.selection()), ElementsAre(0)) << "a shared array is no buffer";
  show_tab("Reuse");
  EXPECT_THAT(pane.current_figure()->title, HasSubstr(report::kMarkupName));
}

TEST_F(Linking, ArrowKeysGoThroughBinsAndABinTakesThePlaceOfASet) {
  Plot& plot = plot_of_tab("Reuse");
  pane.pick({.sets = ChosenSets{}});
  for (int step = 0; step < 3; ++step) QTest::keyClick(&plot, Qt::Key_Right);
  EXPECT_EQ(pane.selection(), (Selection{.bin = ChosenBin{CacheLevel::l1, 8}}));
  EXPECT_EQ(column_of(lines_table(*pane.subject()), "Accesses in\nthe bin").cells.at(0).text, "30");
  pane.go(-1);
  EXPECT_TRUE(pane.selection().sets) << "the three steps are one entry";
}

TEST_F(Linking, ADraggedTimeCountsInSetsAndLocks) {
  Plot& plot = plot_of_tab("Sets");
  drag(plot, pixel_at(plot, 0.55, 0.5), pixel_at(plot, 3, 0.5));
  ASSERT_TRUE(pane.selection().time);
  EXPECT_NEAR(pane.selection().time->from, 110, 1);
  EXPECT_FALSE(pane.selection().sets);
  EXPECT_EQ(pane.current_figure()->rows.at(0).panels.at(1).boxes.at(0).to.x, 1) << "the second column alone";

  pane.pick({.time = Cycles{50, 100}});
  EXPECT_THAT(highlighted_lines(kernel, pane.selection()), ElementsAre(1));
  const Table locks = locks_table(*pane.subject());
  EXPECT_EQ(column_of(locks, "Taken in\nthe time").cells.at(locks.natural_order()[0]).text, "1");
  kernel.locks->clear();
  show_tab("Lines");
  EXPECT_THAT(strip_text(), HasSubstr("holds no lines or buffers by time"));
}

TEST_F(Linking, ALockNarrowsATimelineOfThreads) {
  const auto title = [&](std::optional<size_t> lock) {
    return make_figure(figure_kind_named("locks"), {report, {.lock = lock}}, {{"rows", "thread"}})
        .rows[0]
        .panels[0]
        .title;
  };
  EXPECT_EQ(title({}), "Holds and waits of 4 threads");
  EXPECT_EQ(title(1), "Holds and waits of 2 threads, for flag+0 in block 3");
}

TEST_F(Linking, BackAndForwardRestoreTheSelectionAndTheTab) {
  show_tab("Lines");
  click_row(1);
  show_tab("Buffers");
  click_row(0);
  EXPECT_FALSE(button("chip_buffer").isHidden());
  EXPECT_TRUE(button("chip_line").isHidden());
  for (int step = 0; step < 2; ++step) QTest::mouseClick(&button("back"), Qt::LeftButton);
  EXPECT_EQ(tab(), "Lines");
  EXPECT_EQ(pane.selection(), (Selection{.line = 1}));
  EXPECT_EQ(grid().selectionModel()->selectedRows().value(0).row(), 1);
  QTest::mouseClick(&button("forward"), Qt::LeftButton);
  EXPECT_EQ(tab(), "Buffers");

  QTest::mouseClick(&button("chip_line"), Qt::LeftButton);
  EXPECT_TRUE(pane.selection().is_whole_launch());
  EXPECT_FALSE(button("forward").isEnabled());
  EXPECT_TRUE(strip->isHidden());
}

TEST_F(Linking, TheSelectionAndItsHistoryFollowAnEditAndDropWhatIsGone) {
  show_tab("Sets");
  pane.pick({.line = 0, .sets = ChosenSets{CacheLevel::l2, 200}});
  pane.pick({.line = 1, .time = Cycles{0, 50}, .lock = 1});
  kernel.lines.insert(kernel.lines.begin(), {{}, "src/k.cu", 7, "z = fresh[j];"});
  kernel.lines[1].line = 9;
  kernel.lines[2].line = 11;
  kernel.locks->erase(kernel.locks->begin());
  kernel.sets->l2 = report::sample_sets(8, 1);
  show_tab("Sets");
  EXPECT_EQ(pane.selection(), (Selection{.line = 2, .time = Cycles{0, 50}, .lock = 0}));
  pane.go(-1);
  EXPECT_EQ(pane.selection(), (Selection{.line = 1}));

  pane.go(1);
  report = {.origin = report::Origin::imported, .kernels = {{}}};
  for (int tab = 0; tab < pane.count(); ++tab) show_tab(pane.tabText(tab));
  while (pane.can_go(-1)) {
    pane.go(-1);
    EXPECT_TRUE(pane.selection().is_whole_launch());
  }
}

TEST_F(Linking, ATimelineOfManySpansArrivesLaterAndOnlyTheNewestIsShown) {
  std::vector<report::LockSpan>& spans = kernel.locks->front().spans;
  spans.clear();
  for (uint64_t i = 0; i < 60'000; ++i) spans.push_back({i % 64, 10 * i, 10 * i, 10 * i + 5});
  Plot& plot = plot_of_tab("Locks");
  const auto title = [&] { return plot.figure().rows.at(0).panels.at(0).title; };
  for (const int rows : {1, 2}) pane.currentWidget()->findChild<QComboBox*>("rows")->setCurrentIndex(rows);
  EXPECT_THAT(title(), Not(HasSubstr("threads")));
  EXPECT_TRUE(QTest::qWaitFor([&] { return title() == "Holds and waits of 64 threads"; }, 60'000)) << title();
}

TEST_F(Linking, TablesSortByNumberAndCopyWithTheirTitles) {
  kernel.lines[1].counters[report::counter::kWavefronts] = 7;  // 896 B, which as text is above 2 KiB
  kernel.lines[1].text = "=1+1\t\"x\"";
  show_tab("Lines");
  QHeaderView& header = *grid().horizontalHeader();
  const auto sorted_first = [&] {
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, {header.sectionViewportPosition(3) + 20, 8});
    return grid().model()->index(0, 3).data().toString().toStdString();
  };
  EXPECT_EQ(sorted_first(), "2 KiB");
  EXPECT_EQ(sorted_first(), "896 B");
  click_row(0);
  QTest::keyClick(&grid(), Qt::Key_C, Qt::ControlModifier);
  EXPECT_EQ(QApplication::clipboard()->text().toStdString(),
            "Line\tSource\tData\tCost\tRequests\tSectors ÷ ideal\n9\t\"'=1+1\t\"\"x\"\"\"\t\t896 B\t\t\n");

  emit grid().customContextMenuRequested({20, 8});
  for (QAction* action : pane.currentWidget()->findChild<QMenu*>()->actions()) {
    if (action->text().contains("exact")) action->trigger();
  }
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("\t2048\t2\t8\n"));
  EXPECT_THAT(table_html(lines_table({report})),
              AllOf(HasSubstr("in[i] &lt;b&gt; 1"), Not(HasSubstr("<b>"))));
}

TEST_F(Linking, PagesTakeTheDarkThemeAndLeaveTheUsersTextAlone) {
  kernel.output = "color:#ffffff";
  show_tab("Summary");
  QApplication::setPalette(QPalette(Qt::black));
  QApplication::processEvents();
  const auto* page = pane.currentWidget()->findChild<QTextBrowser*>();
  EXPECT_THAT(page->toHtml().toStdString(),
              AllOf(HasSubstr(css(themed(colour::kPanel, Theme::dark))), Not(HasSubstr(css(colour::kPanel))),
                    HasSubstr("color:#ffffff")));
}

report::Kernel kernel_of_lines(const std::vector<std::string>& texts, const std::string& file = "k.cu") {
  report::Kernel kernel;
  for (const std::string& text : texts)
    kernel.lines.push_back({{}, file, static_cast<uint32_t>(kernel.lines.size() + 1), text});
  return kernel;
}

TEST(LineMatching, FollowsLinesThatAreShiftedMovedEditedOrRepeated) {
  const report::Kernel before = kernel_of_lines(
      {"a = in[i];", "sync();", "sum += x[row * n + k];", "sync();", "gone[j]++;", "out[i] = sum;"});
  const report::Kernel after = kernel_of_lines(
      {"out[i] = sum;", "\ta=in[i];\r", "sync();", "t = fresh[0];", "sum += x[k * n + row];", "sync();"},
      "other/copy.cu");
  EXPECT_THAT(match_lines(before, after), ElementsAre(1, 2, 4, 5, std::nullopt, 0));
}

TEST(LineMatching, GoesByNumberOnlyWithNoTextAndInTheSameFile) {
  EXPECT_THAT(match_lines(kernel_of_lines({"", ""}), kernel_of_lines({"a[i] = 0;"}, "/tmp/k.cu")),
              ElementsAre(0, std::nullopt));
  EXPECT_THAT(match_lines(kernel_of_lines({""}), kernel_of_lines({""}, "j.cu")), ElementsAre(std::nullopt));
  EXPECT_THAT(match_lines(kernel_of_lines({"a[i] = 0;"}), kernel_of_lines({"return tile[y];"})),
              ElementsAre(std::nullopt));
}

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
    return source_notes(shown).at("src/k.cu").by_line.at(line).change.marked();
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
