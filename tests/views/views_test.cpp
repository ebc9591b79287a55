#include <QComboBox>
#include <QHeaderView>
#include <QTableView>
#include <QTextBrowser>

#include "tests/views/views_fixture.h"
#include "views/figures/pages/summary.h"

namespace warpglass::views {
namespace {

using report::kMarkupName;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

QImage image_of(const Figure& figure) {
  return QImage::fromData(QByteArray::fromStdString(render_figure(figure, ImageFormat::png)), "PNG");
}

TEST_F(Views, EveryFigureExportsInEveryFormat) {
  kernel.name += '\x01';
  for (const FigureKind& kind : figure_kinds()) {
    SCOPED_TRACE(kind.name);
    const Figure drawn = figure(kind.name);
    EXPECT_GE(image_of(drawn).width(), 1200);
    EXPECT_THAT(render_figure(drawn, ImageFormat::pdf),
                AllOf(StartsWith("%PDF"), Not(HasSubstr("DCTDecode"))));
    EXPECT_THAT(labels_of(drawn),
                AllOf(HasSubstr(kMarkupName), HasSubstr("NVIDIA A100"), HasSubstr("predicted")));
  }
}

TEST_F(Views, AFigureWithNoDataSaysWhy) {
  report = {.origin = report::Origin::imported, .kernels = {{}}};
  for (const FigureKind& kind : figure_kinds()) {
    if (!kind.part) continue;
    EXPECT_THAT(labels_of(figure(kind.name)), HasSubstr("This imported report holds no")) << kind.name;
  }
}

TEST_F(Views, ReuseShowsBothLevelsWithTheirCapacities) {
  EXPECT_THAT(labels_of(figure("reuse", {{"stack", "sharing"}})),
              AllOf(HasSubstr("capacity 4 KiB: 50% would hit"), HasSubstr("capacity 511 KiB"),
                    HasSubstr("cold"), HasSubstr("or more"), HasSubstr("Other block")));
}

TEST_F(Views, SetsNameTheirUsersAndOwnUpToTheMapping) {
  const Figure sets = figure("sets");
  EXPECT_THAT(sets.title, StartsWith("L2"));
  EXPECT_THAT(sets.note, HasSubstr("the model's"));
  EXPECT_THAT(
      sets.rows.at(0).panels.at(0).probe({150, 1021}).text,
      AllOf(StartsWith("Sets 1,020 to 1,021, model cycles 100 to 199\n1 access"), HasSubstr("k.cu:7")));
  EXPECT_THAT(labels_of(figure("sets", {{"level", "l1"}, {"metric", "misses"}})), HasSubstr("no L1 misses"));
}

TEST_F(Views, ALoneHotCellSurvivesAMapWithMoreCellsThanPixels) {
  constexpr size_t kRows = 2000;
  for (size_t hot = 0; hot < kRows; hot += 333) {
    Panel panel{.y = {.to = kRows}, .map = {.columns = 1, .shares = std::vector<double>(kRows)}};
    panel.map.shares[hot] = 1;
    const QImage image = image_of({.rows = {{60, {panel}}}});
    int hot_pixels = 0;
    for (int y = 0; y < image.height(); ++y)
      hot_pixels += (image.pixel(image.width() / 2, y) & 0xffffff) == heat(1);
    EXPECT_GT(hot_pixels, 0) << "row " << hot;
  }
}

TEST_F(Views, CoalescingDrawsTheWorstLineUnlessAnotherIsChosen) {
  EXPECT_THAT(labels_of(figure("coalescing")), HasSubstr("31 sectors of 32 bytes"));
  EXPECT_THAT(labels_of(figure("coalescing", {}, 1)), HasSubstr("the fullest is asked for 2 distinct words"));
}

TEST_F(Views, TheSharingMatrixIsSymmetricAndNamesItsBlocks) {
  const Figure sharing = figure("sharing");
  const Panel& blocks = sharing.rows.at(1).panels.at(0);
  EXPECT_THAT(blocks.map.shares, ::testing::ElementsAre(0, 0, 1, 0, 0, 0, 1, 0, 0));
  EXPECT_EQ(blocks.probe({2.5, 0.5}).text, "Blocks 0 and 7 both touch 12 sectors");
}

TEST_F(Views, TheSummaryLeadsWithTheFaultAndKeepsTextPlain) {
  show_tab("Summary");
  const std::string text = pane.currentWidget()->findChild<QTextBrowser*>()->toPlainText().toStdString();
  EXPECT_THAT(text,
              AllOf(StartsWith(kMarkupName), HasSubstr("in[i] <b> 1"), HasSubstr("32 sectors <i>a request")));
  EXPECT_LT(text.find("out of bounds"), text.find("Uncoalesced"));
  EXPECT_LT(text.find("Uncoalesced"), text.find("DRAM"));
}

TEST_F(Views, ClickingAFindingShowsItsLine) {
  kernel.findings->front().line = 9;
  show_tab("Summary");
  auto* page = pane.currentWidget()->findChild<QTextBrowser*>();
  QTextCursor link = page->document()->find("k.cu:9", page->document()->find("Uncoalesced"));
  link.setPosition(link.selectionStart() + 2);
  QTest::mouseClick(page->viewport(), Qt::LeftButton, {}, page->cursorRect(link).center());
  EXPECT_EQ(pane.selection().line, 1);
  EXPECT_EQ(pane.tabText(pane.currentIndex()), "Lines");
}

TEST_F(Views, SortingKeepsTheSelectionAndClicksFollowTheRows) {
  show_tab("Lines");
  pane.pick({.line = 0});
  auto* table = pane.currentWidget()->findChild<QTableView*>();
  QHeaderView* header = table->horizontalHeader();
  for (int click = 0; click < 2; ++click) QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {12, 8});
  EXPECT_EQ(table->model()->index(0, 0).data(), "9");
  EXPECT_EQ(table->currentIndex().row(), 1);
  EXPECT_EQ(pane.selection().line, 0);

  QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, {12, 8});
  EXPECT_EQ(pane.selection().line, 1);
  EXPECT_THAT(pane.currentWidget()->findChild<QTextBrowser*>()->toPlainText().toStdString(),
              HasSubstr("shared load"));
}

TEST_F(Views, ABoxChangesTheFigureThatIsExported) {
  show_tab("Sets");
  QTest::keyClick(pane.findChild<QComboBox*>("level"), Qt::Key_Down);
  EXPECT_THAT(pane.current_figure()->title, StartsWith("L1"));
}

TEST_F(Views, ASampleShowsItsErrorsAndATraceWhatIsModelled) {
  kernel.sampled_fraction = 0.25;
  kernel.counters[report::counter::kDramRead] = 8192;
  kernel.sampling = {"A quarter of the blocks.", {{report::counter::kDramRead, 2048}}};
  EXPECT_THAT(summary_page({report}),
              ::testing::AllOf(::testing::HasSubstr("A quarter of"), ::testing::HasSubstr("± 2 KiB")));
  EXPECT_THAT(lines_table({report}).note, ::testing::HasSubstr("Sampled from 25%"));

  report = report::Report{.origin = report::Origin::measured, .kernels = {report::Kernel{}}};
  report.kernels[0].findings = {{report::Finding{.rule = report::Rule::uncoalesced}}};
  report.kernels[0].measurement = report::Measurement{.modelled = {"findings"}};
  EXPECT_THAT(summary_page({report}), ::testing::HasSubstr("Findings, modelled"));
}

}  // namespace
}  // namespace warpglass::views
