#include "tests/app/ui/launch_form/launch_file_fixture.h"

namespace warpglass::ui {
namespace {

using StoredForm = LaunchFileWindow;

TEST_F(StoredForm, WhatWasTypedForABareSourceIsThereNextTime) {
  open(ptx);
  type_in(Qt::Key_G, "3");
  open(kept);
  open(ptx);
  EXPECT_EQ(field("grid"), "3");
  type_in(Qt::Key_B, "64");
  ASSERT_TRUE(window->close());
  start_window();
  open(ptx);
  predict_by_key();
  EXPECT_EQ(loads(), 3 * 2) << error();
}

}  // namespace
}  // namespace warpglass::ui
