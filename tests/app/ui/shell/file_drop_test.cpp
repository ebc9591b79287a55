#include <QDropEvent>
#include <QMimeData>

#include "core/base/files.h"
#include "core/report/json.h"
#include "tests/app/ui/window_fixture.h"
#include "tests/core/report/sample_report.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

class FileDrop : public Window {
 protected:
  void drop(QWidget* target, const std::vector<fs::path>& paths) {
    QList<QUrl> urls;
    urls.reserve(std::ssize(paths));
    for (const fs::path& path : paths) urls << QUrl::fromLocalFile(path.c_str());
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({5, 5}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::ShiftModifier);
    QDropEvent release({5, 5}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, Qt::ShiftModifier);
    QApplication::sendEvent(target, &enter);
    QApplication::sendEvent(target, &release);
    EXPECT_EQ(release.dropAction(), Qt::CopyAction);
    QApplication::processEvents();
    wait();
  }
};

TEST_F(FileDrop, DroppedFilesOpenWhereverTheyLand) {
  drop(window.get(), {ptx});
  drop(find<QLineEdit>("argument0"), {folder.path() / "x.npy"});
  EXPECT_TRUE(is_marked("argument0", "x.npy"));
  drop(find<QLineEdit>("grid"), {folder.write("other.json", report::to_json(report::sample_report()))});
  EXPECT_EQ(window->bench().path.filename(), "other.json");
  drop(window.get(), {folder.write("k.toml", kCommentedLaunch), folder.path() / "other.json"});
  EXPECT_EQ(loads(), 2) << error();
  EXPECT_NE(window->bench().results.other_report(), nullptr);
}

TEST_F(FileDrop, OpensADroppedReportThenSavesAndExportsIt) {
  const std::string json = report::to_json(report::sample_report());
  QMimeData dropped;
  dropped.setUrls({QUrl::fromLocalFile(folder.write("in.json", json).c_str())});
  QDragEnterEvent enter({5, 5}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
  QDropEvent drop({5, 5}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
  QApplication::sendEvent(window.get(), &enter);
  QApplication::sendEvent(window.get(), &drop);
  QApplication::processEvents();
  wait();

  answer_dialog(Qt::Key_S, folder.path() / "out");
  EXPECT_EQ(read_file(folder.path() / "out.json", 1 << 20), json);
  press(Qt::Key_PageUp, Qt::ControlModifier);
  press(Qt::Key_E, Qt::ControlModifier);
  click("export_save");
  answer_dialog(folder.path() / "last.svg");
  EXPECT_THAT(read_file(folder.path() / "last.svg", 1 << 24), HasSubstr("NVIDIA A100"));
}

}  // namespace
}  // namespace warpglass::ui
