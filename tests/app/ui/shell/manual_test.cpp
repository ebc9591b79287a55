#include <QTextBlock>

#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using ManualDialog = Window;

TEST_F(ManualDialog, TheManualIsSearchedAndItsLinksAreFollowed) {
  press(Qt::Key_F1);
  auto* text = find<QDialog>("manual")->findChild<QTextBrowser*>();
  EXPECT_TRUE(text->toPlainText().startsWith("The window"));
  Q_EMIT text->anchorClicked(QUrl("launch-files.md#limits"));
  EXPECT_EQ(text->textCursor().block().text(), "Limits");
  QTest::keyClicks(find<QLineEdit>("manual_search"), "lgpl-2.1");
  QTest::keyClick(find<QLineEdit>("manual_search"), Qt::Key_Return);
  EXPECT_EQ(text->textCursor().selectedText(), "LGPL-2.1");
}

}  // namespace
}  // namespace warpglass::ui
