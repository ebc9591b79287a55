#include <qtestsupport_core.h>

#include "tests/views/widgets/linking_fixture.h"

namespace warpglass::views {
namespace {

class Thumbnails : public Linking {
 protected:
  QAbstractButton& card(const char* name) const {
    return *pane.findChild<QAbstractButton*>(QString("thumbnail_") + name);
  }
  static bool soon(const std::function<bool()>& holds) { return QTest::qWaitFor(holds, 60'000); }
};

TEST_F(Thumbnails, APictureShowsItsFigureAndLeadsToItsView) {
  show_tab("Summary");
  const auto has_bars = [&] {
    const QImage image = card("reuse").grab().toImage();
    for (int x = 0; x < image.width(); ++x) {
      if (image.pixelColor(x, image.height() - 8) != image.pixelColor(2, image.height() / 2) && x > 8 &&
          x < image.width() - 8)
        return true;
    }
    return false;
  };
  ASSERT_TRUE(soon([&] { return card("reuse").isVisible() && has_bars(); }));
  EXPECT_FALSE(card("compare").isVisible());
  QTest::mouseClick(&card("sets"), Qt::LeftButton);
  EXPECT_EQ(tab(), "Sets");
  pane.go(-1);
  EXPECT_EQ(tab(), "Summary");

  kernel.locks.reset();
  kernel.hang.reset();
  show_tab("Summary");
  EXPECT_TRUE(soon([&] { return card("locks").isHidden(); }));
}

}  // namespace
}  // namespace warpglass::views
