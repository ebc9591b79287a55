#include <QPaintEngine>
#include <QPainter>

#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::HasSubstr;

using Legibility = Views;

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

TEST_F(Legibility, InOneColumnNoTextIsClippedOrMeetsOther) {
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

TEST_F(Legibility, NorInTheFiguresOfTime) {
  report = report::timed_report();
  const report::Report other = report;
  for (const char* name : {"roofline", "traffic", "locks", "compare"}) {
    SCOPED_TRACE(name);
    expect_legible(make_figure(figure_kind_named(name), {report, {}, &other, Baseline::against}), 8);
  }
}

TEST_F(Legibility, CrowdedCategoriesAreTurnedAndAllNamed) {
  Panel panel{.x = {.style = Axis::Style::named, .to = 12, .keeps_ticks = true}};
  for (int i = 0; i < 12; ++i) panel.x.ticks.push_back({i + 0.5, "a long name " + std::to_string(i)});
  const Figure crowded{.rows = {{200, {panel}}}};
  expect_legible(crowded, 7);
  const std::string svg = render_figure(crowded, ImageFormat::svg, printed_style(kColumnMillimetres));
  for (const Tick& tick : panel.x.ticks) EXPECT_THAT(svg, HasSubstr(tick.label + "<"));
}

}  // namespace
}  // namespace warpglass::views
