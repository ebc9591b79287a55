#include <QDockWidget>
#include <algorithm>

#include "core/report/json.h"
#include "tests/app/ui/window_fixture.h"
#include "tests/core/report/sample_report.h"

namespace warpglass::ui {
namespace {

using PaneLayout = Window;

TEST_F(PaneLayout, PanesFollowTheWorkAndRememberTheirLayout) {
  open(ptx);
  EXPECT_TRUE(shows_dock("form_dock") && !shows_dock("source_dock"));
  predict_with("grid", "1");
  EXPECT_TRUE(shows_dock("source_dock") && !shows_dock("form_dock"));
  EXPECT_NEAR(find<QDockWidget>("source_dock")->width(), 460, 5);
  press(Qt::Key_1, Qt::AltModifier);
  predict_with("grid", "2");
  EXPECT_TRUE(shows_dock("form_dock"));

  choose({"View", "Panes", "Side by side"});
  EXPECT_TRUE(shows_dock("form_dock") && shows_dock("source_dock"));
  choose({"View", "Panes", "Source"});
  open(folder.write("r.json", report::to_json(report::sample_report())));
  EXPECT_FALSE(shows_dock("form_dock"));
  window->close();
  start_window();
  open(ptx);
  EXPECT_TRUE(shows_dock("form_dock") && find<QDockWidget>("source_dock")->isHidden());
  window->resize(1920, 1080);
  choose({"View", "Reset layout"});
  EXPECT_TRUE(shows_dock("form_dock") && shows_dock("source_dock"));
}

TEST_F(PaneLayout, TheSourceKeepsItsWidthWhenAReportIsTheFirstFile) {
  open(ptx);
  predict_with("grid", "1");
  const fs::path saved = folder.write("r.json", report::to_json(*window->shown_report()));
  window->close();
  start_window();
  open(saved);
  EXPECT_TRUE(QTest::qWaitFor([&] { return std::abs(find<QDockWidget>("source_dock")->width() - 460) < 5; }));
}

TEST_F(PaneLayout, EachDialogFitsASmallScreen) {
  open(ptx);
  predict_with("grid", "1");
  for (const char* keys : {"F1", "Ctrl+?", "F6", "F7", "F8", "Ctrl+R", "Ctrl+D"}) {
    const QKeyCombination key = QKeySequence(keys)[0];
    press(key.key(), key.keyboardModifiers());
    const QList<QDialog*> dialogs = window->findChildren<QDialog*>();
    const auto shown = std::ranges::find_if(dialogs, &QDialog::isVisible);
    ASSERT_NE(shown, dialogs.end()) << keys;
    EXPECT_LE((*shown)->width(), 1200) << keys;
    EXPECT_LE((*shown)->height(), 650) << keys;
    (*shown)->close();
  }
}

}  // namespace
}  // namespace warpglass::ui
