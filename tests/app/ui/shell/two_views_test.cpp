#include <QSplitter>
#include <QToolButton>

#include "core/report/json.h"
#include "tests/app/ui/window_fixture.h"
#include "tests/core/report/sample_report.h"

namespace warpglass::ui {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class TwoViews : public Window {
 protected:
  TwoViews() {
    open(saved);
    click_tab("Reuse");
    QTest::mouseClick(find<QToolButton>("split_side_by_side"), Qt::LeftButton);
    click_tab("Traffic");
  }

  views::ReportPane& pane() const { return window->bench().results.pane(); }
  views::View& side(size_t index) const { return *pane().views()[pane().visible_views().at(index)].view; }

  std::vector<std::string> visible() const {
    std::vector<std::string> names;
    for (const size_t view : pane().visible_views()) {
      if (pane().views()[view].view->isVisible()) names.push_back(pane().views()[view].name);
    }
    return names;
  }

  fs::path saved = folder.write("r.json", report::to_json(report::sample_report()));
};

TEST_F(TwoViews, BothFollowTheSelectionAndTheFocusedOneIsExported) {
  ASSERT_THAT(visible(), ElementsAre("reuse", "traffic"));
  EXPECT_EQ(window->size(), QSize(1280, 720));
  pane().pick({.line = 0});
  for (const size_t index : {0, 1}) EXPECT_THAT(side(index).figure()->title, HasSubstr("k.cu:7"));
  EXPECT_EQ(pane().current_figure()->name, "traffic");
  QTest::mouseClick(window->windowHandle(), Qt::LeftButton, {}, side(0).mapTo(window.get(), QPoint(3, 60)));
  EXPECT_EQ(pane().current_figure()->name, "reuse");
  press(Qt::Key_4, Qt::AltModifier);
  EXPECT_EQ(pane().current_figure()->name, "traffic");
}

TEST_F(TwoViews, APickLeadsToTheOtherSideAndEitherSideCloses) {
  pane().pick({.line = 0, .view = "coalescing"});
  EXPECT_THAT(visible(), ElementsAre("coalescing", "traffic"));
  QTest::mouseClick(pane().splitter().widget(0)->findChild<QToolButton*>("close_side"), Qt::LeftButton);
  EXPECT_THAT(visible(), ElementsAre("traffic"));
  press(Qt::Key_T, Qt::ControlModifier | Qt::ShiftModifier);
  EXPECT_THAT(visible(), ElementsAre("traffic", "coalescing"));
  EXPECT_EQ(pane().split(), views::Split::stacked);
}

TEST_F(TwoViews, AReplayServesTheViewWithoutTheFocusToo) {
  open(fs::path(kExamples) / "saxpy.toml");
  EXPECT_FALSE(pane().query().arrays);
  click_tab("Arrays");
  press(Qt::Key_4, Qt::AltModifier);
  ASSERT_EQ(pane().current().name, "reuse");
  EXPECT_TRUE(pane().query().arrays);
}

TEST_F(TwoViews, TheNextStartHasTheSecondViewBesideTheSummary) {
  window->close();
  start_window();
  open(saved);
  EXPECT_THAT(visible(), ElementsAre("summary", "traffic"));
  choose({"View", "Reset layout"});
  EXPECT_THAT(visible(), ElementsAre("summary"));
}

TEST_F(TwoViews, NoTabIsCutOnASmallScreen) {
  for (const QTabBar* bar : pane().findChildren<QTabBar*>(QRegularExpression("view_groups|group_views")))
    EXPECT_LE(bar->sizeHint().width(), bar->width());
}

}  // namespace
}  // namespace warpglass::ui
