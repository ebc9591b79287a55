#include <QWheelEvent>

#include "tests/app/ui/launch_form/launch_file_fixture.h"

namespace warpglass::ui {
namespace {

using KernelChoice = LaunchFileWindow;

TEST_F(KernelChoice, AnotherKernelGetsItsOwnLaunch) {
  open(ptx);
  QTest::keyClick(find<QComboBox>("kernel"), Qt::Key_Down);
  EXPECT_EQ(find<QLineEdit>("block")->text(), "16,16");
  EXPECT_EQ(find<QLineEdit>("argument0")->text(), "256");
  EXPECT_EQ(find<QLineEdit>("argument1")->text(), "1.0");
}

TEST_F(KernelChoice, WhatWasTypedSurvivesTheWheelAndAVisitToAnotherKernel) {
  open(ptx);
  retype(find<QLineEdit>("grid"), "7");
  auto* kernel = find<QComboBox>("kernel");
  QWheelEvent wheel({5, 5}, {}, {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(kernel, &wheel);
  EXPECT_EQ(kernel->currentText(), "gather");
  QTest::keyClick(kernel, Qt::Key_Down);
  EXPECT_NE(find<QLineEdit>("grid")->text(), "7");
  QTest::keyClick(kernel, Qt::Key_Up);
  EXPECT_EQ(find<QLineEdit>("grid")->text(), "7");
}

TEST_F(KernelChoice, AKernelRenamedInTheSourceKeepsItsLaunch) {
  open(kept);
  folder.write("k.ptx", QString(kPtx).replace("gather", "pick").toStdString());
  type_in(Qt::Key_K, "pick");
  predict_by_key();
  EXPECT_EQ(loads(), 4) << error();
  EXPECT_EQ(field("argument0"), "f32:4096");
}

}  // namespace
}  // namespace warpglass::ui
