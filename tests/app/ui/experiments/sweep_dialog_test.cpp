#include <algorithm>

#include "app/ui/experiments/sweep_dialog.h"
#include "core/base/files.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

class Sweeps : public Window {
 protected:
  Sweeps() {
    open(ptx);
    find<QComboBox>("sampling")->setCurrentText("Exact");
    press(Qt::Key_F8);
  }

  void vary(int row, const QString& key, const QString& values) {
    window->findChild<QComboBox*>(QString("sweep_key%1").arg(row))->setEditText(key);
    retype(window->findChild<QLineEdit*>(QString("sweep_values%1").arg(row)), values);
  }

  const SweepDialog& dialog() const { return dynamic_cast<const SweepDialog&>(*find<QDialog>("sweep")); }
  const views::Panel& panel() const { return dialog().figure().rows.at(0).panels.at(0); }

  std::vector<double> heights() const {
    std::vector<double> all;
    for (const views::Dot& dot : panel().dots) all.push_back(dot.at.y);
    return all;
  }
};

TEST_F(Sweeps, PlotAnyCounterAgainstEitherKeyAndSaveIt) {
  vary(0, "grid", "1..3");
  vary(1, "block", "32,64,2048");
  click("start_sweep");
  wait();
  EXPECT_EQ(dialog().figure().title, "Duration against grid");
  QTest::keyClicks(find<QComboBox>("sweep_counter"), "Global");
  EXPECT_EQ(dialog().figure().title, "Global load requests against grid");
  EXPECT_THAT(heights(), ::testing::ElementsAre(1, 2, 3, 2, 4, 6));
  EXPECT_THAT(dialog().figure().remarks.at(0).text, HasSubstr("fastest"));
  EXPECT_THAT(dialog().figure().remarks.at(1).text, HasSubstr("grid=1, block=2048"));
  QTest::keyClick(find<QComboBox>("sweep_across"), Qt::Key_Down);
  EXPECT_THAT(heights(), ::testing::ElementsAre(1, 2, 2, 4, 3, 6));

  click("save_sweep");
  answer_dialog(folder.path() / "points");
  const std::string csv = read_file(folder.path() / "points.csv", 1 << 20);
  EXPECT_EQ(std::ranges::count(csv, '\n'), 1 + 9);
  EXPECT_THAT(csv, HasSubstr("4,2,64,completed"));
  click("export_sweep");
  click("export_save");
  answer_dialog(folder.path() / "plot.svg");
  EXPECT_THAT(read_file(folder.path() / "plot.svg", 1 << 24), HasSubstr("against block"));

  vary(0, "gird", "1");
  click("start_sweep");
  wait();
  EXPECT_THAT(dialog().findChild<QLabel*>("problem")->text().toStdString(), HasSubstr("gird"));
  EXPECT_EQ(heights().size(), 6);
}

TEST_F(Sweeps, FillInAsPointsFinishAndKeepThemAfterACancel) {
  vary(0, "grid", "1,2,2000000000x1000");
  click("start_sweep");
  ASSERT_TRUE(QTest::qWaitFor([&] { return panel().boxes.size() == 2; }, kPatience));
  EXPECT_TRUE(window->is_busy());
  click("cancel_sweep");
  EXPECT_FALSE(window->is_busy());
  EXPECT_EQ(find<QLabel>("sweep_state")->text(), "Stopped at 2 of 3");
  EXPECT_THAT(dialog().figure().caption, HasSubstr("2 of 3 points"));
}

}  // namespace
}  // namespace warpglass::ui
