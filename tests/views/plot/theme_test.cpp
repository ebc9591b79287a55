#include <QTextBrowser>

#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

using Themes = Views;

TEST_F(Themes, AHiddenPlotTakesANewThemeWhenItIsShown) {
  Plot plot;
  plot.set_figure(figure("sets"));
  plot.show();
  plot.hide();
  QApplication::setPalette(QPalette(Qt::black));
  QApplication::processEvents();
  plot.show();
  QApplication::processEvents();
  EXPECT_EQ(plot.grab().toImage().pixel(1, 1) & 0xffffff, themed(colour::kPaper, Theme::dark));
}

TEST_F(Themes, APlotFollowsThePaletteAndTheDarkThemeKeepsTheOrderOfHeat) {
  Plot plot;
  plot.set_figure(figure("sets"));
  plot.show();
  QApplication::setPalette(QPalette(Qt::black));
  QApplication::processEvents();
  QApplication::processEvents();  // the repaint that the first queued
  EXPECT_EQ(plot.grab().toImage().pixel(1, 1) & 0xffffff, themed(colour::kPaper, Theme::dark));
  for (int step = 0; step < 20; ++step)
    EXPECT_LT(qGray(themed(heat(step / 20.0), Theme::dark)),
              qGray(themed(heat((step + 1) / 20.0), Theme::dark)));
  EXPECT_LT(qGray(themed(blend(colour::kPaper, colour::kOrange, 0.1), Theme::dark)), 60);
}

TEST_F(Themes, PagesTakeTheDarkThemeAndLeaveTheUsersTextAlone) {
  kernel.output = "color:#ffffff";
  show_tab("Summary");
  QApplication::setPalette(QPalette(Qt::black));
  QApplication::processEvents();
  const auto* page = pane.current_view().findChild<QTextBrowser*>();
  EXPECT_THAT(page->toHtml().toStdString(),
              AllOf(HasSubstr(css(themed(colour::kPanel, Theme::dark))), Not(HasSubstr(css(colour::kPanel))),
                    HasSubstr("color:#ffffff")));
}

}  // namespace
}  // namespace warpglass::views
