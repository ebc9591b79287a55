#include <QCheckBox>
#include <QClipboard>
#include <QListWidget>
#include <QMimeData>
#include <QSpinBox>

#include "tests/app/ui/export/export_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

using FigureExport = ExportWindow;

TEST_F(FigureExport, APredictionAgainstAMeasurementBecomesAColumnOfAPaper) {
  open(fs::path(kExamples) / "transpose_tiled.toml");
  answer_dialog(Qt::Key_I, WARPGLASS_SOURCE_DIR "/tests/core/measure/recorded/transpose_tiled.json");
  open_export();
  pick_size(Qt::Key_Home);
  click("export_save");
  answer_dialog(folder.path() / "unlike.svg");
  EXPECT_THAT(written("unlike.svg"), HasSubstr("Mismatch"));  // the launch file's device is an A100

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
                                        Not(HasSubstr("Mismatch")), Not(HasSubstr("Counters compared"))));

  click_tab("Traffic");
  open_export();
  click("export_save");
  answer_dialog(folder.path() / "traffic");
  EXPECT_THAT(written("traffic.pdf"), AllOf(StartsWith("%PDF"), HasSubstr("/MediaBox [0 0 241")));
}

TEST_F(FigureExport, TheUserChoosesCountersTitleAndLabels) {
  open_small_launch();
  press(Qt::Key_B, Qt::ControlModifier);
  click_tab("Compare");
  open_export();
  click("export_no_counters");
  find<QListWidget>("export_counters")
      ->findItems("Global load sectors", Qt::MatchExactly)
      .at(0)
      ->setCheckState(Qt::Checked);
  retype(window->findChildren<QLineEdit*>("export_label").back(), "Sectors <read>");
  retype(find<QLineEdit>("export_title"), "Gather");
  retype(find<QLineEdit>("export_other_name"), "Old");
  click("export_save");
  answer_dialog(folder.path() / "mine.svg");
  EXPECT_THAT(written("mine.svg"),
              AllOf(HasSubstr(">Gather<"), HasSubstr("Sectors &lt;read&gt;"), HasSubstr("as fast as Old"),
                    Not(HasSubstr("Baseline")), Not(HasSubstr("Global load"))));
}

TEST_F(FigureExport, ASizeThatCannotHoldTheFigureSaysWhatWould) {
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

TEST_F(FigureExport, ACopyIsLightAndHasAPictureAndVectors) {
  open_small_launch();
  QApplication::setPalette(QPalette(Qt::black));
  click_tab("Sets");
  press(Qt::Key_C, Qt::ControlModifier | Qt::AltModifier);
  wait();
  const QMimeData* copied = QApplication::clipboard()->mimeData();
  ASSERT_NE(copied, nullptr) << error();
  EXPECT_EQ(QImage::fromData(copied->data("image/png")).pixelColor(0, 0), Qt::white);
  EXPECT_THAT(copied->data("image/svg+xml").toStdString(), HasSubstr("L2 use is"));
  EXPECT_TRUE(copied->data("application/pdf").startsWith("%PDF"));
}

}  // namespace
}  // namespace warpglass::ui
