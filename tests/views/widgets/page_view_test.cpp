#include <QTextBrowser>

#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using PageLinks = Views;

TEST_F(PageLinks, ClickingAFindingShowsItsLine) {
  kernel.findings->front().line = 9;
  show_tab("Summary");
  auto* page = pane.current_view().findChild<QTextBrowser*>();
  QTextCursor link = page->document()->find("k.cu:9", page->document()->find("Uncoalesced"));
  link.setPosition(link.selectionStart() + 2);
  QTest::mouseClick(page->viewport(), Qt::LeftButton, {}, page->cursorRect(link).center());
  EXPECT_EQ(pane.selection().line, 1);
  EXPECT_EQ(pane.current().name, "lines");
}

}  // namespace
}  // namespace warpglass::views
