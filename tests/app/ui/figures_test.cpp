#include <QCheckBox>
#include <QClipboard>
#include <QMimeData>
#include <QSpinBox>

#include "app/ui/export/export_command.h"
#include "app/ui/export/export_dialog.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class Figures : public Window {
 protected:
  void open_small_launch() {
    open(folder.write("k.toml",
                      "source = 'k.ptx'\n[buffers]\nin = { type = 'u32', count = 4096 }\n"
                      "[[launch]]\nkernel = 'gather'\ngrid = [8]\nblock = [32]\nargs = ['in']\n"));
  }

  void open_export() {
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);  // the last dialog
    click("export_figure");
    ASSERT_TRUE(
        QTest::qWaitFor([&] { return !find<QLabel>("export_preview")->pixmap().isNull(); }, kPatience));
  }

  void pick_size(Qt::Key key) { QTest::keyClick(find<QComboBox>("export_size"), key); }
  QString problem() const { return QApplication::activeModalWidget()->findChild<QLabel*>("problem")->text(); }
  std::string written(const char* name) const { return read_file(folder.path() / name, 1 << 26); }
};

TEST_F(Figures, APredictionAgainstAMeasurementBecomesAColumnOfAPaper) {
  open(fs::path(kExamples) / "transpose_tiled.toml");
  answer_dialog(Qt::Key_I, WARPGLASS_SOURCE_DIR "/tests/core/measure/recorded/transpose_tiled.json");
  open_export();
  pick_size(Qt::Key_Home);
  click("export_save");
  answer_dialog(folder.path() / "unlike.svg");
  EXPECT_THAT(written("unlike.svg"), HasSubstr("Not alike"));  // the launch file's device is an A100

  auto* device = find<QComboBox>("device");
  for (int i = 0; i < device->count() && device->currentText() != "h100"; ++i)
    QTest::keyClick(device, Qt::Key_Down);
  click("predict");
  wait();
  open_export();
  EXPECT_EQ(find<QComboBox>("export_size")->currentText(), "One column");
  QTest::keyClick(find<QCheckBox>("export_notes"), Qt::Key_Space);
  click("export_data");
  answer_dialog(folder.path() / "gap");
  EXPECT_THAT(written("gap.csv"),
              HasSubstr("Global load sectors,count,predicted,131072,,exact,measured,131072,"));
  click("export_save");
  answer_dialog(folder.path() / "gap.svg");
  EXPECT_THAT(written("gap.svg"), AllOf(HasSubstr("width=\"85mm\""), HasSubstr("H100"), HasSubstr("measured"),
                                        Not(HasSubstr("Not alike")), Not(HasSubstr("Counters compared"))));

  click_tab("Traffic");
  open_export();
  click("export_save");
  answer_dialog(folder.path() / "traffic");
  EXPECT_THAT(written("traffic.pdf"), AllOf(StartsWith("%PDF"), HasSubstr("/MediaBox [0 0 241")));
}

TEST_F(Figures, ASizeThatCannotHoldTheFigureSaysWhatWould) {
  open_small_launch();
  click_tab("Reuse");
  open_export();
  retype(find<QDoubleSpinBox>("export_width"), "30");
  EXPECT_THAT(problem().toStdString(), HasSubstr("too narrow for 7 pt text: use 63 mm"));
  EXPECT_FALSE(find<QPushButton>("export_save")->isEnabled());
  retype(find<QDoubleSpinBox>("export_width"), "127");
  retype(find<QDoubleSpinBox>("export_height"), "20");
  EXPECT_THAT(problem().toStdString(), HasSubstr("too low"));
  retype(find<QDoubleSpinBox>("export_height"), "101.6");
  retype(find<QSpinBox>("export_dpi"), "100");
  EXPECT_EQ(find<QComboBox>("export_size")->currentText(), "Custom");
  click("export_save");
  answer_dialog(folder.path() / "reuse.png");
  const QImage image((folder.path() / "reuse.png").c_str());
  EXPECT_EQ(image.size(), QSize(500, 400));
  EXPECT_EQ(image.dotsPerMeterX(), 3937);
}

TEST_F(Figures, ACopyIsLightAndHasAPictureAndVectors) {
  open_small_launch();
  QApplication::setPalette(QPalette(Qt::black));
  click_tab("Sets");
  press(Qt::Key_C, Qt::ControlModifier | Qt::AltModifier);
  wait();
  const QMimeData* copied = QApplication::clipboard()->mimeData();
  ASSERT_NE(copied, nullptr) << error();
  EXPECT_EQ(QImage::fromData(copied->data("image/png")).pixelColor(0, 0), Qt::white);
  EXPECT_THAT(copied->data("image/svg+xml").toStdString(), HasSubstr("L2 heatmap"));
  EXPECT_TRUE(copied->data("application/pdf").startsWith("%PDF"));
}

TEST_F(Figures, TheWholeReportIsOnePageInTheWindowAndFromTheCommandLine) {
  open_small_launch();
  press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
  answer_dialog(folder.path() / "page");
  export_figures(
      {.input = folder.path() / "k.toml", .targets = {"report=" + (folder.path() / "cli.html").string()}});
  for (const char* name : {"page.html", "cli.html"})
    EXPECT_THAT(written(name),
                AllOf(HasSubstr("Memory traffic"), HasSubstr("L1 heatmap"), HasSubstr("</html>")));
}

TEST_F(Figures, ClosingWaitsForThePageThatIsBeingWritten) {
  open_small_launch();
  press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
  enter_in_dialog(folder.path() / "page.html");
  EXPECT_FALSE(window->close());
  ASSERT_TRUE(QTest::qWaitFor([&] { return window->isHidden(); }, kPatience)) << error();
  EXPECT_THAT(written("page.html"), HasSubstr("</html>"));
}

TEST_F(Figures, AWriteThatFailsKeepsAClosingWindowOpenOnItsError) {
  open_small_launch();
  fs::create_directory(folder.path() / "gone");
  press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
  enter_in_dialog(folder.path() / "gone/page.html");
  fs::remove(folder.path() / "gone");
  EXPECT_FALSE(window->close());
  wait();
  QApplication::processEvents();
  EXPECT_TRUE(window->isVisible());
  EXPECT_THAT(error(), HasSubstr("page.html"));
}

TEST(StyleOptions, GiveAPrintedStyleOrNameTheMistake) {
  EXPECT_EQ(parse_style({}).dpi, 192);
  const views::PageStyle style = parse_style({"3x2IN", "8pt", "300", "dark"});
  EXPECT_DOUBLE_EQ(style.width, 76.2);
  EXPECT_EQ(style.height, 50.8);
  EXPECT_EQ(style.font_points, 8);
  EXPECT_EQ(style.dpi, 300);
  EXPECT_EQ(style.theme, views::Theme::dark);
  for (const char* size : {"", "wide", "85x", "-85", "nan", "1x2x3"})
    EXPECT_THROW(parse_style({size}), InputError) << size;
  EXPECT_THROW(parse_style({.font_size = "nan"}), InputError);
  EXPECT_THROW(parse_style({.dpi = "0"}), InputError);
  EXPECT_THROW(parse_style({.theme = "blue"}), InputError);
}

}  // namespace
}  // namespace warpglass::ui
