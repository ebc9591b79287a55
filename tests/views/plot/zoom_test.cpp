#include <QPushButton>
#include <QWheelEvent>

#include "tests/views/views_fixture.h"
#include "views/plot/axes.h"

namespace warpglass::views {
namespace {

class Zooming : public Views {
 protected:
  Plot& shown_plot() { return plot_of_tab("Locks"); }

  static void turn_wheel(Plot& plot, QPoint at, int notches, Qt::KeyboardModifiers keys = {}) {
    QWheelEvent event(at, plot.mapToGlobal(at), {}, {0, 120 * notches}, {}, keys, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&plot, &event);
    QApplication::processEvents();
  }

  Range shown_time(size_t row = 0) const {
    return range_of(pane.current_figure()->rows.at(row).panels.at(0).x);
  }
};

TEST_F(Zooming, TheWheelZoomsBothPanelsAboutThePointerAndADragPans) {
  Plot& plot = shown_plot();
  const QPoint middle = pixel_at(plot, 0.5, 0.1);
  turn_wheel(plot, middle, 2);
  EXPECT_NEAR(shown_time().from, 50, 1);
  EXPECT_NEAR(shown_time(1).to, 150, 1);

  QTest::mousePress(&plot, Qt::LeftButton, {}, middle);
  QTest::mouseMove(&plot, middle + QPoint(5000, 0));
  QTest::mouseRelease(&plot, Qt::LeftButton, {}, middle);
  EXPECT_EQ(shown_time().from, 0);
  EXPECT_NEAR(shown_time().to, 100, 1);
  EXPECT_TRUE(pane.selection().is_whole_launch()) << "a drag is no click";

  turn_wheel(plot, middle, 500);
  EXPECT_NEAR(shown_time().size(), 8, 1e-6);
  QTest::mouseClick(pane.current_view().findChild<QPushButton*>("show_all"), Qt::LeftButton);
  EXPECT_EQ(shown_time().size(), 200);
}

TEST_F(Zooming, AClickChoosesTheSpansLockAndLineAndTheZoomOutlastsIt) {
  Plot& plot = shown_plot();
  turn_wheel(plot, pixel_at(plot, 0, 0.1), 2);
  QTest::mouseClick(&plot, Qt::LeftButton, {}, pixel_at(plot, 0.7, 0.1));
  EXPECT_EQ(pane.selection().line, 1);
  EXPECT_EQ(pane.selection().lock, 0);
  EXPECT_NEAR(shown_time().to, 100, 1);
}

}  // namespace
}  // namespace warpglass::views
