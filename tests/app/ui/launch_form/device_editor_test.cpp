#include <QToolButton>
#include <algorithm>

#include "core/base/files.h"
#include "core/device/device_file.h"
#include "core/measure/client/measure.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using DeviceEditing = Window;

TEST_F(DeviceEditing, TheDeviceEditorChecksSavesAndUsesADevice) {
  open(ptx);
  QTest::mouseClick(find<QToolButton>("edit_device"), Qt::LeftButton);
  EXPECT_EQ(find<QComboBox>("sm_count:origin")->currentText(), "documented");
  retype(find<QLineEdit>("sm_count"), "0");
  EXPECT_FALSE(find<QPushButton>("save_device")->isEnabled());
  EXPECT_TRUE(std::ranges::any_of(window->findChildren<QLabel*>("problem"), [](const QLabel* label) {
    return label->isVisible() && label->text().startsWith("sm_count must be");
  }));
  retype(find<QLineEdit>("sm_count"), "3");
  retype(find<QLineEdit>("device_title"), "My \"GPU\" \\");
  folder.write("mine.toml", "# my notes");
  click("save_device");
  answer_dialog(folder.path() / "mine");
  ASSERT_EQ(error(), "");
  EXPECT_EQ(read_file(folder.path() / "mine.toml.bak", 100), "# my notes");
  EXPECT_EQ(window->shown_report()->device.title, "My \"GPU\" \\");

  device::Device wanted = device::load_device("a100");
  wanted.parameters["sm_count"] = "3";
  wanted.origins["sm_count"] = "assumed";
  const device::Device saved = device::load_device(folder.path() / "mine.toml");
  EXPECT_EQ(saved.parameters, wanted.parameters);
  EXPECT_EQ(saved.origins, wanted.origins);
}

TEST_F(DeviceEditing, TheDeviceEditorReadsTheGpuOrSaysWhyNot) {
  open(ptx);
  press(Qt::Key_D, Qt::ControlModifier);
  retype(find<QLineEdit>("sm_count"), "3");
  click("read_gpu");
  wait();
  const bool has_gpu = !measure::local_obstacle();
  EXPECT_EQ(find<QLineEdit>("sm_count")->text() != "3", has_gpu);
  EXPECT_NE(std::ranges::any_of(
                window->findChildren<QLabel*>("problem"),
                [](const QLabel* label) { return label->isVisible() && label->text().contains("GPU"); }),
            has_gpu);
}

}  // namespace
}  // namespace warpglass::ui
