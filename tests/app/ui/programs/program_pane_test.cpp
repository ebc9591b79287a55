#include <QListWidget>

#include "app/ui/programs/program_pane.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using ProgramLaunchList = Window;

TEST_F(ProgramLaunchList, TheListOfAProgramsLaunchesFollowsTheCostliest) {
  ProgramPane pane;
  pane.add_launches({.kernels = {{.name = "a", .launch_number = 0}, {.name = "a", .launch_number = 100}}});
  pane.add_launches({.kernels = {{.name = "a", .launch_number = 0}, {.name = "a", .launch_number = 200}}});
  const auto* list = pane.findChild<QListWidget*>();
  ASSERT_EQ(list->count(), 2);
  EXPECT_EQ(list->item(1)->text(), "Launch 200: a");
}

}  // namespace
}  // namespace warpglass::ui
