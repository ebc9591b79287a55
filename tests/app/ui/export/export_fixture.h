#pragma once

#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {

class ExportWindow : public Window {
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
};

}  // namespace warpglass::ui
