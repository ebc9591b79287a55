#include <QComboBox>

#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

using FigureTab = Views;

TEST_F(FigureTab, ABoxChangesTheFigureThatIsExported) {
  show_tab("Sets");
  QTest::keyClick(pane.findChild<QComboBox*>("level"), Qt::Key_Down);
  EXPECT_THAT(pane.current_figure()->title, StartsWith("L1"));
}

TEST_F(FigureTab, ATimelineOfManySpansArrivesLaterAndOnlyTheNewestIsShown) {
  std::vector<report::LockSpan>& spans = kernel.locks->front().spans;
  spans.clear();
  for (uint64_t i = 0; i < 60'000; ++i) spans.push_back({i % 64, 10 * i, 10 * i, 10 * i + 5});
  Plot& plot = plot_of_tab("Locks");
  const auto title = [&] { return plot.figure().rows.at(0).panels.at(0).title; };
  for (const int rows : {1, 2}) pane.current_view().findChild<QComboBox*>("rows")->setCurrentIndex(rows);
  EXPECT_THAT(title(), Not(HasSubstr("threads")));
  EXPECT_TRUE(QTest::qWaitFor([&] { return title() == "Holds and waits of 64 threads"; }, 60'000)) << title();
}

}  // namespace
}  // namespace warpglass::views
