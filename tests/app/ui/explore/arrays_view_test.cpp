#include <QProgressDialog>
#include <QWheelEvent>

#include "core/report/json.h"
#include "tests/app/ui/explore/arrays_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST_F(Exploring, TheMouseShowsWhyATiledProductBeatsANaiveOne) {
  open_example("matmul");
  show_view("Arrays");
  EXPECT_THAT(hover("a,", {100, 88}), AllOf(HasSubstr("Reads: 256"), HasSubstr("matmul.cu:12")));
  const double naive = window->shown_report()->kernels[0].counters.at(report::counter::kDuration);

  open_example("matmul_tiled");
  show_view("Arrays");
  EXPECT_THAT(hover("a,", {100, 88}), HasSubstr("Reads: 16,"));
  EXPECT_THAT(hover("a_tile", {3.5, 2.5}),
              AllOf(HasSubstr("a_tile[2][3]"), HasSubstr("bank 3"), HasSubstr("Reads: 256, writes: 16")));
  EXPECT_LT(window->shown_report()->kernels[0].counters.at(report::counter::kDuration), naive);

  const QRgb touched = colour_at("a,", {100, 88});
  click_at("c,", {56, 88});
  EXPECT_EQ(pane().selection().block, 83U);
  EXPECT_THAT(remarks(), HasSubstr("Block (3, 5): It touches 4,096 elements of a, 4,096 of b, 256 of c"));
  EXPECT_EQ(colour_at("a,", {200, 88}), touched);
  EXPECT_NE(colour_at("a,", {200, 120}), touched);
  EXPECT_EQ(colour_at("b,", {56, 200}), touched);
  EXPECT_NE(colour_at("b,", {88, 200}), touched);
}

TEST_F(Exploring, TheCursorStepsByRequestBarrierAndWave) {
  open_example("transpose_tiled");
  show_view("Arrays");
  const auto line = [&] {
    return pane().subject()->kernel().lines.at(pane().selection().cursor->line.value()).line;
  };
  click_tool("step_on");
  EXPECT_THAT(remarks(),
              AllOf(HasSubstr("Request 1:"), HasSubstr("loads from in"), HasSubstr("4 sectors, 4 missed")));
  EXPECT_EQ(line(), 21U);
  click_tool("step_on");
  EXPECT_EQ(pane().selection().cursor->step, 1U);

  choose("step", "By barrier");
  click_tool("step_on");
  EXPECT_THAT(remarks(), AllOf(HasSubstr("Request 65:"), HasSubstr("32 wavefronts")));
  EXPECT_EQ(line(), 27U);
  click_tool("step_back");
  EXPECT_EQ(pane().selection().cursor->step, 0U);

  const uint64_t first_wave = pane().selection().cursor->cycle;
  choose("step", "By wave");
  click_tool("play");
  ASSERT_TRUE(QTest::qWaitFor([&] { return !find<QToolButton>("play")->isChecked(); }, kPatience));
  EXPECT_EQ(pane().selection().block, 108U * 8);
  EXPECT_GT(pane().selection().cursor->cycle, first_wave);
}

TEST_F(Exploring, ZoomingInFindsSingleElementsAndAShapeCanBeChanged) {
  open_example("transpose");
  show_view("Arrays");
  EXPECT_THAT(hover("out", {500, 500}), HasSubstr("Means over"));
  const QPointF at = pixel_of("out", {500, 500});
  QWheelEvent wheel(at, at, {}, {0, 1500}, {}, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&plot(), &wheel);
  ASSERT_TRUE(QTest::qWaitFor(
      [&] { return plot().probe_at(at.toPoint()).text.find("Means over") == std::string::npos; }, kPatience));
  EXPECT_THAT(plot().probe_at(at.toPoint()).text, HasSubstr("Reads: 0, writes: 1"));
  EXPECT_THAT(hover("in", {1000, 1000}), HasSubstr("in["));  // only the pointed array zooms

  choose("array", "in");
  retype(find<QSpinBox>("columns"), "4096");
  QTest::keyClick(find<QSpinBox>("columns"), Qt::Key_Return);
  settle();
  EXPECT_EQ(plot().figure().rows.at(0).panels.at(0).title, "in, 256×4,096");
}

TEST_F(Exploring, ATimeRangeFiltersTheOtherViews) {
  open_example("matmul");
  show_view("Arrays");
  choose("form", "Over time");
  const auto end = static_cast<double>(pane().subject()->kernel().model_cycles.value());
  const double all = loads();
  QTest::mousePress(&plot(), Qt::LeftButton, {}, pixel_of("a,", {end / 10, 1000}));
  QTest::mouseMove(&plot(), pixel_of("a,", {end / 2, 1000}));
  QTest::mouseRelease(&plot(), Qt::LeftButton, {}, pixel_of("a,", {end / 2, 1000}));
  settle();
  choose("form", "Elements");
  EXPECT_THAT(hover("c,", {100, 100}), HasSubstr("Not touched"));
  show_view("Reuse");
  EXPECT_THAT(plot().figure().caption, HasSubstr(" µs"));
  EXPECT_NEAR(pane().subject()->kernel().counters.at(report::counter::kLoadRequests) / all, 0.4, 0.1);
}

TEST_F(Exploring, ASavedReportHasCoarseMapsAndSaysWhatNeedsTheSource) {
  open_example("matmul");
  open(folder.write("saved.json", report::to_json(*window->shown_report())));
  show_view("Arrays");
  EXPECT_THAT(hover("c,", {100, 100}), HasSubstr("Sectors requested: 4"));
  EXPECT_FALSE(find<QToolButton>("play")->isVisible());
  choose("paint", "First touch");
  EXPECT_THAT(plot().figure().rows.at(0).panels.at(0).absence, HasSubstr("needs the source"));
}

TEST_F(Exploring, PlaybackIsExportedAsNumberedPicturesThatReplaceNone) {
  open_example("transpose_tiled");
  show_view("Arrays");
  choose("step", "By barrier");
  const auto export_playback = [&] {
    for (QAction* action : window->findChildren<QAction*>()) {
      if (action->text() == "Export pla&yback…") action->trigger();
    }
    answer_dialog(folder.path() / "step.png");
    ASSERT_TRUE(QTest::qWaitFor(
        [&] { return !find<QProgressDialog>("recording") || find<QProgressDialog>("recording")->isHidden(); },
        kPatience));
    settle();
  };
  export_playback();
  const QImage second((folder.path() / "step-0002.png").c_str());
  EXPECT_FALSE(second.isNull());
  EXPECT_NE(QImage((folder.path() / "step-0001.png").c_str()), second);
  EXPECT_FALSE(fs::exists(folder.path() / "step-0003.png"));
  export_playback();
  EXPECT_THAT(error(), HasSubstr("step-0001.png exists"));
}

}  // namespace
}  // namespace warpglass::ui
