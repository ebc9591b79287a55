#include <thread>

#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

using Painting = Views;

TEST_F(Painting, AHeatmapIsVectorsUntilItHasTooManyCellsAndAnyThreadMayEncodeIt) {
  const Page page = lay_out_page(figure("sets"), printed_style(kTwoColumnsMillimetres));
  std::string svg;
  std::jthread([&] { svg = encode_page(page, ImageFormat::svg); }).join();
  EXPECT_THAT(
      svg, AllOf(HasSubstr("width=\"178mm\""), HasSubstr("Time (model cycles)"), Not(HasSubstr("<image"))));
  EXPECT_THAT(encode_page(page, ImageFormat::svg, 10), HasSubstr("data:image/png"));
  EXPECT_THAT(encode_page(page, ImageFormat::pdf, 10),
              AllOf(HasSubstr("/Subtype /Image"), Not(HasSubstr("DCTDecode"))));
}

TEST_F(Painting, NoShapeOfAZoomedPanelNeedsAClip) {
  const Panel panel{.x = {.style = Axis::Style::counts, .from = 4, .to = 6}, .boxes = {{{0, 0}, {10, 1}}}};
  const Page page = lay_out_page({.rows = {{100, {panel}}}}, {});
  const QImage image = image_of_page(page, page.drawing.size);  // a page is painted with no clip
  const QRect area = page.drawing.parts.at(0).area;
  EXPECT_EQ(image.pixel(area.center()) & 0xffffff, colour::kBlue);
  EXPECT_EQ(image.pixel(area.right() + 3, area.center().y()) & 0xffffff, colour::kPaper);
}

TEST_F(Painting, ALoneHotCellSurvivesAMapWithMoreCellsThanPixels) {
  constexpr size_t kRows = 2000;
  for (size_t hot = 0; hot < kRows; hot += 333) {
    Panel panel{.y = {.to = kRows}, .map = {.columns = 1, .shares = std::vector<double>(kRows)}};
    panel.map.shares[hot] = 1;
    const QImage image = image_of({.rows = {{60, {panel}}}});
    int hot_pixels = 0;
    for (int y = 0; y < image.height(); ++y)
      hot_pixels += (image.pixel(image.width() / 2, y) & 0xffffff) == heat(1);
    EXPECT_GT(hot_pixels, 0) << "row " << hot;
  }
}

}  // namespace
}  // namespace warpglass::views
