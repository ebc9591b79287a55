#include <QPaintEngine>
#include <QPainter>
#include <thread>

#include "tests/views/views_fixture.h"
#include "views/plot/axes.h"
#include "views/plot/diagram_layout.h"
#include "views/plot/plot.h"
#include "views/plot/report_page.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

using Exports = Views;

/// Notes where the letters of each text land.
class TextSpotter : public QPaintDevice, QPaintEngine {
 public:
  TextSpotter() : QPaintEngine(AllFeatures) {}
  QPaintEngine* paintEngine() const override { return const_cast<TextSpotter*>(this); }

  std::vector<std::pair<QRectF, QString>> texts;

 private:
  int metric(PaintDeviceMetric which) const override {
    return which < PdmDevicePixelRatio ? 96 : QPaintDevice::metric(which);
  }
  bool begin(QPaintDevice*) override { return true; }
  bool end() override { return true; }
  Type type() const override { return User; }
  void updateState(const QPaintEngineState&) override {}
  void drawPixmap(const QRectF&, const QPixmap&, const QRectF&) override {}
  void drawPath(const QPainterPath&) override {}
  void drawPolygon(const QPointF*, int, PolygonDrawMode) override {}
  void drawPolygon(const QPoint*, int, PolygonDrawMode) override {}
  void drawTextItem(const QPointF& at, const QTextItem& item) override {
    const double capital = QFontMetricsF(item.font()).capHeight();
    texts.emplace_back(
        painter()->transform().mapRect(QRectF(at.x(), at.y() - capital, item.width(), capital)), item.text());
  }
};

void expect_legible(const Figure& figure, double font_points) {
  PageStyle style = printed_style(kColumnMillimetres);
  style.font_points = font_points;
  const Page page = lay_out_page(figure, style);
  TextSpotter spotter;
  {
    QPainter painter(&spotter);
    paint_drawing(painter, page.drawing, 1, 0);
  }
  ASSERT_GT(spotter.texts.size(), 2);
  for (size_t i = 0; i < spotter.texts.size(); ++i) {
    const auto& [rect, text] = spotter.texts[i];
    EXPECT_TRUE(QRectF({}, page.drawing.size).contains(rect)) << "clipped: " << text.toStdString();
    for (const auto& [other, other_text] : std::span(spotter.texts).first(i))
      EXPECT_FALSE(rect.adjusted(1, 0, -1, 0).intersects(other))
          << text.toStdString() << " meets " << other_text.toStdString();
  }
}

TEST_F(Exports, InOneColumnNoTextIsClippedOrMeetsOther) {
  const report::Report other = report;
  kernel.name = std::string(3000, 'W');
  for (const FigureKind& kind : figure_kinds()) {
    const auto values = kind.variants.empty() ? std::vector<Variant::Value>(1) : kind.variants[0].values;
    for (const Variant::Value& value : values) {
      SCOPED_TRACE(kind.name + " " + value.key);
      const Choices choices = {{kind.variants.empty() ? "" : kind.variants[0].name, value.key}};
      expect_legible(make_figure(kind, {report, {}, &other}, choices), 8);
    }
    expect_legible(figure(kind.name), 7);
  }
}

TEST_F(Exports, CrowdedCategoriesAreTurnedAndAllNamed) {
  Panel panel{.x = {.style = Axis::Style::named, .to = 12, .keeps_ticks = true}};
  for (int i = 0; i < 12; ++i) panel.x.ticks.push_back({i + 0.5, "a long name " + std::to_string(i)});
  const Figure crowded{.rows = {{200, {panel}}}};
  expect_legible(crowded, 7);
  const std::string svg = render_figure(crowded, ImageFormat::svg, printed_style(kColumnMillimetres));
  for (const Tick& tick : panel.x.ticks) EXPECT_THAT(svg, HasSubstr(tick.label + "<"));
}

TEST_F(Exports, AHeatmapIsVectorsUntilItHasTooManyCellsAndAnyThreadMayEncodeIt) {
  const Page page = lay_out_page(figure("sets"), printed_style(kTwoColumnsMillimetres));
  std::string svg;
  std::jthread([&] { svg = encode_page(page, ImageFormat::svg); }).join();
  EXPECT_THAT(
      svg, AllOf(HasSubstr("width=\"178mm\""), HasSubstr("Time (model cycles)"), Not(HasSubstr("<image"))));
  EXPECT_THAT(encode_page(page, ImageFormat::svg, 10), HasSubstr("data:image/png"));
  EXPECT_THAT(encode_page(page, ImageFormat::pdf, 10),
              AllOf(HasSubstr("/Subtype /Image"), Not(HasSubstr("DCTDecode"))));
}

TEST_F(Exports, NoShapeOfAZoomedPanelNeedsAClip) {
  const Panel panel{.x = {.style = Axis::Style::counts, .from = 4, .to = 6}, .boxes = {{{0, 0}, {10, 1}}}};
  const Page page = lay_out_page({.rows = {{100, {panel}}}}, {});
  const QImage image = image_of_page(page, page.drawing.size);  // a page is painted with no clip
  const QRect area = page.drawing.parts.at(0).area;
  EXPECT_EQ(image.pixel(area.center()) & 0xffffff, colour::kBlue);
  EXPECT_EQ(image.pixel(area.right() + 3, area.center().y()) & 0xffffff, colour::kPaper);
}

TEST_F(Exports, AHiddenPlotTakesANewThemeWhenItIsShown) {
  Plot plot;
  plot.set_figure(figure("sets"));
  plot.show();
  plot.hide();
  QApplication::setPalette(QPalette(Qt::black));
  QApplication::processEvents();
  plot.show();
  QApplication::processEvents();
  EXPECT_EQ(plot.grab().toImage().pixel(1, 1) & 0xffffff, themed(colour::kPaper, Theme::dark));
}

TEST_F(Exports, APlotFollowsThePaletteAndTheDarkThemeKeepsTheOrderOfHeat) {
  Plot plot;
  plot.set_figure(figure("sets"));
  plot.show();
  QApplication::setPalette(QPalette(Qt::black));
  QApplication::processEvents();
  QApplication::processEvents();  // the repaint that the first queued
  EXPECT_EQ(plot.grab().toImage().pixel(1, 1) & 0xffffff, themed(colour::kPaper, Theme::dark));
  for (int step = 0; step < 20; ++step)
    EXPECT_LT(qGray(themed(heat(step / 20.0), Theme::dark)),
              qGray(themed(heat((step + 1) / 20.0), Theme::dark)));
  EXPECT_LT(qGray(themed(blend(colour::kPaper, colour::kOrange, 0.1), Theme::dark)), 60);
}

TEST_F(Exports, TheDataAreTheReportsOwnNumbers) {
  kernel.buffers[0].name = "=cmd,x";
  kernel.counters[report::counter::kL1HitRate] = 100.0 / 3;
  EXPECT_THAT(figure("traffic").data(), HasSubstr("L1 hit rate,33.333333333333336,,percent\n"));
  EXPECT_THAT(figure("reuse").data(),
              AllOf(HasSubstr("predicted,sampled,L1,32,buffer,\"'=cmd,x\",reuse,8,9,30,50\n"),
                    HasSubstr("line,src/k.cu:7,reuse,65536,,40,\n")));
  EXPECT_THAT(figure("sets").data(),
              AllOf(HasSubstr("first_cycle"), HasSubstr("L2,map,1020,1021,100,199,1,1\n"),
                    HasSubstr("L2,whole_run,1021,1021,,,4,0\n")));
  EXPECT_THAT(figure("coalescing").data(), HasSubstr("offset_of_lane,31,3968,bytes\n"));
  EXPECT_THAT(figure("sharing").data(), HasSubstr("block,0,7,12\n"));
  EXPECT_THAT(figure("locks").data(),
              AllOf(HasSubstr(",69,1,0,10,60,100,4,true,9\n"), HasSubstr(",34,0,1,120,,,9,,\n")));
  for (const Variant::Value& value : figure_kind_named("compare").variants[0].values) {
    const std::string csv =
        make_figure(figure_kind_named("compare"), {report, {}, &report}, {{"show", value.key}}).data();
    EXPECT_GT(std::ranges::count(csv, '\n'), 2) << value.key;
  }
}

TEST_F(Exports, ThePageHoldsTheSourceEscapesAllTextAndStaysBounded) {
  report.listing = {.files = {{"src/k.cu", "// <script>\r\n\xff\n", true}}};
  report.kernels.resize(1000, report::Kernel{.name = "idle"});
  const report::Report other = report;
  ReportPage page({report, {}, &other}, Theme::light);
  while (page.lay_out_next()) {
  }
  const std::string markup = page.markup();
  EXPECT_THAT(markup, AllOf(HasSubstr("// &lt;script&gt;</td>"), HasSubstr("x = in[i] &lt;b&gt; 1;"),
                            HasSubstr("Counters compared"), HasSubstr("8 of the launches are shown in full"),
                            HasSubstr("The first 500 of 1,000 rows"), HasSubstr("href='#launch-1-line-0'"),
                            HasSubstr("id='launch-1-line-0'")));
  for (const char* text : {report::kMarkupName, "<script", "\xff", "src=", "href='try"})
    EXPECT_EQ(markup.find(text), std::string::npos) << text;
}

TEST_F(Views, TrafficFollowsTheSelectionAndNeverShowsAnAbsentCounterAsZero) {
  using namespace report::counter;
  kernel.counters[kL2Reads] = 16;
  kernel.counters[kDramRead] = 0;
  kernel.buffers[0].counters[kLoadSectors] = 32;
  const report::Report measured{.origin = report::Origin::measured, .kernels = {{{{{kLoadSectors, 128}}}}}};
  const auto diagram_of = [&](Selection selection, const report::Report* against) {
    return make_figure(figure_kind_named("traffic"), {report, selection, against}).rows[0].panels[0].diagram;
  };
  const auto both = diagram_of({}, &measured);
  EXPECT_THAT(both->levels[0].read.facts[0].values, ElementsAre("2 KiB", "4 KiB"));
  EXPECT_THAT(both->levels[2].read.facts[0].values, ElementsAre("0 B", "–"));
  EXPECT_EQ(both->levels[1].read.streams[0].share, 0.125);
  EXPECT_EQ(both->levels[1].read.streams[1].share, std::nullopt);
  EXPECT_FALSE(both->shared);
  EXPECT_THAT(diagram_of({.buffer = 0}, &measured)->levels[0].read.facts[0].values, ElementsAre("1 KiB"));
  EXPECT_TRUE(diagram_of({.line = 1}, nullptr)->shared);

  const DiagramLayout layout(*both, {0, 0, 340, 0});
  std::string tooltips;
  for (int y = 0; y < layout.height(); y += 5) tooltips += layout.tooltip_at({100, y});
  EXPECT_THAT(tooltips, AllOf(HasSubstr("Bytes that L2 fetches"), HasSubstr("Measured: not counted"),
                              HasSubstr(kDramRead)));
}

}  // namespace
}  // namespace warpglass::views
