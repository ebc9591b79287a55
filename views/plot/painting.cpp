#include "views/plot/painting.h"

#include <QImage>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "views/plot/axes.h"
#include "views/qt_text.h"

namespace warpglass::views {
namespace {

constexpr int kBitmapDetail = 2;  // bitmaps are enlarged, since viewers of PDF and SVG blur a small one

QPointF qt_point(Point point) { return {point.x, point.y}; }

void paint_map(QPainter& painter, const Map& map, const QRect& area, const QTransform& to_pixels) {
  const QPointF first = to_pixels.map(QPointF(0, 0));
  const QPointF last = to_pixels.map(
      QPointF(map.cell.x * static_cast<double>(map.columns), map.cell.y * static_cast<double>(map.rows())));
  const QRect whole = QRectF(first, last).normalized().toRect();
  // The last group of sets may be short, and then its row runs past the axis. SVG would not clip it.
  const QRect shown = whole.intersected(area);
  if (shown.isEmpty()) return;
  const QRect target = map.rows() == 1 ? shown : whole;

  const Map cells = pooled(map, target.width(), target.height());
  QImage image(static_cast<int>(cells.columns), static_cast<int>(cells.rows()), QImage::Format_RGB32);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x)
      image.setPixel(x, y, 0xff000000 | heat(cells.shares[y * cells.columns + x]));
  }
  image = image.mirrored(last.x() < first.x(), last.y() < first.y()).scaled(target.size() * kBitmapDetail);
  painter.drawImage(shown, image.copy({(shown.topLeft() - target.topLeft()) * kBitmapDetail,
                                       shown.size() * kBitmapDetail}));
}

void paint_box(QPainter& painter, const Box& box, const QTransform& to_pixels) {
  const QRectF exact = to_pixels.mapRect(QRectF(qt_point(box.from), qt_point(box.to)).normalized());
  // Edges on whole pixels leave no seams between neighbours.
  const int left = qRound(exact.left());
  const int bottom = qRound(exact.bottom());
  const int height = std::max(1, bottom - qRound(exact.top()));
  const QRect rect(left, bottom - height, std::max(1, qRound(exact.right()) - left), height);
  painter.fillRect(rect, qt_colour(box.fill));

  const QString text = qt_text(box.text);
  const QFontMetrics metrics = painter.fontMetrics();
  if (text.isEmpty() || metrics.horizontalAdvance(text) + 2 > rect.width() || metrics.ascent() > height)
    return;
  painter.setPen(qt_colour(ink_on(box.fill)));
  painter.drawText(rect, Qt::AlignCenter | Qt::TextDontClip, text);
}

/// A rectangle for each run of one colour, which stays sharp on a page.
void paint_runs(QPainter& painter, const Stripe& stripe, QPoint corner) {
  for (int from = 0, to = 0; from < std::ssize(stripe.pixels); from = to) {
    while (to < std::ssize(stripe.pixels) && stripe.pixels[to] == stripe.pixels[from]) ++to;
    painter.fillRect(corner.x() + from, corner.y() + stripe.top, to - from, stripe.bottom - stripe.top,
                     qt_colour(stripe.pixels[from]));
  }
}

void paint_stripes(QPainter& painter, const std::vector<Stripe>& stripes, const QRect& area) {
  constexpr size_t kMostRuns = 4000;  // more would be slow to draw, and megabytes of SVG
  size_t runs = 0;
  for (const Stripe& stripe : stripes) {
    for (size_t x = 1; x < stripe.pixels.size(); ++x) runs += stripe.pixels[x] != stripe.pixels[x - 1];
  }
  if (runs <= kMostRuns) {
    for (const Stripe& stripe : stripes) paint_runs(painter, stripe, area.topLeft());
    return;
  }
  QImage image(area.size(), QImage::Format_RGB32);
  image.fill(qt_colour(colour::kPaper));
  for (const Stripe& stripe : stripes) {
    for (int y = stripe.top; y < stripe.bottom; ++y) {
      std::ranges::transform(stripe.pixels, reinterpret_cast<QRgb*>(image.scanLine(y)),
                             [](Colour pixel) { return 0xff000000 | pixel; });
    }
  }
  painter.drawImage(area, image.scaled(area.size() * kBitmapDetail));
}

void paint_picture(QPainter& painter, const Picture& picture, const QRect& area) {
  paint_stripes(painter, picture.stripes, area);
  const QTransform to_pixels = QTransform::fromTranslate(area.left(), area.top());
  for (const Box& box : picture.boxes) paint_box(painter, box, to_pixels);
}

void paint_label(QPainter& painter, const Label& label, const QTransform& to_pixels) {
  const QString text = qt_text(label.text);
  const QFontMetricsF metrics(painter.font());
  const QPointF shift(label.ends_there ? -metrics.horizontalAdvance(text) : 0, metrics.capHeight() / 2);
  painter.setPen(qt_colour(label.ink));
  painter.drawText(to_pixels.map(qt_point(label.at)) + shift, text);
}

void paint_mark(QPainter& painter, const Mark& mark, const QRect& area, const QTransform& to_pixels) {
  const double x = to_pixels.map(QPointF(mark.x, 0)).x();
  painter.setPen(QPen(qt_colour(colour::kVermilion), 1.4, Qt::DashLine));
  painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()));
  const QString label = qt_text(mark.label);
  const int width = painter.fontMetrics().horizontalAdvance(label) + 6;
  const double left = x + width <= area.right() ? x + 6 : std::max<double>(area.left() + 4, x - width);
  if (left < x && left + width > x + 1) {  // it fits on neither side, so it interrupts the line
    painter.fillRect(QRectF(left, area.top(), width, painter.fontMetrics().height()),
                     qt_colour(colour::kPaper));
  }
  painter.drawText(QPointF(left, area.top() + painter.fontMetrics().ascent()), label);
}

}  // namespace

QFont figure_font(int pixels, bool bold) {
  QFont font;
  font.setPixelSize(pixels);
  font.setBold(bold);
  font.setHintingPreference(QFont::PreferVerticalHinting);  // full hinting changes widths with the scale
  return font;
}

Map pooled(const Map& map, size_t most_columns, size_t most_rows) {
  const size_t rows = std::min(map.rows(), most_rows);
  Map result{.columns = std::min(map.columns, most_columns)};
  result.shares.resize(rows * result.columns);
  for (size_t y = 0; y < map.rows(); ++y) {
    for (size_t x = 0; x < map.columns; ++x) {
      double& merged =
          result.shares[y * rows / map.rows() * result.columns + x * result.columns / map.columns];
      merged = std::max(merged, map.shares[y * map.columns + x]);
    }
  }
  return result;
}

Viewport viewport_of(const Panel& panel, const QRect& area) {
  return {range_of(panel.x), range_of(panel.y), area.width(), area.height()};
}

void paint_panel(QPainter& painter, const Panel& panel, const QRect& area, const QTransform& to_pixels) {
  if (!panel.absence.empty()) {
    painter.fillRect(area, qt_colour(colour::kPanel));
    painter.setFont(figure_font(13));
    painter.setPen(qt_colour(colour::kFaintInk));
    painter.drawText(area.adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     qt_text(panel.absence));
    return;
  }
  painter.setRenderHint(QPainter::Antialiasing, false);
  if (panel.map.rows() > 0) paint_map(painter, panel.map, area, to_pixels);
  painter.setFont(figure_font(10));
  if (panel.binned && !area.isEmpty())
    paint_picture(painter, panel.binned->picture(viewport_of(panel, area)), area);
  for (const Box& box : panel.boxes) paint_box(painter, box, to_pixels);

  painter.setRenderHint(QPainter::Antialiasing);
  for (const Link& link : panel.links) {
    painter.setPen(QPen(qt_colour(link.colour), 1));
    painter.drawLine(to_pixels.map(QLineF(qt_point(link.from), qt_point(link.to))));
  }
  painter.setPen(Qt::NoPen);
  for (const Dot& dot : panel.dots) {
    painter.setBrush(qt_colour(dot.colour));
    painter.drawEllipse(to_pixels.map(qt_point(dot.at)), 3.5, 3.5);
  }
  painter.setBrush(Qt::NoBrush);
  painter.setFont(figure_font(11));
  for (const Label& label : panel.labels) paint_label(painter, label, to_pixels);
  for (const Mark& mark : panel.marks) paint_mark(painter, mark, area, to_pixels);
}

int flow_legend(QPainter* painter, const std::vector<LegendEntry>& legend, const QRect& area) {
  constexpr int kRowHeight = 18;
  constexpr int kSwatchWidth = 14;
  const QFont font = figure_font(12);
  QPoint next = area.topLeft();
  for (const LegendEntry& entry : legend) {
    const QString label = qt_text(entry.label);
    const int width = kSwatchWidth + 5 + QFontMetrics(font).horizontalAdvance(label);
    if (next.x() > area.left() && next.x() + width > area.right())
      next = {area.left(), next.y() + kRowHeight};
    if (painter) {
      const int thickness = entry.is_curve ? 2 : 10;
      painter->fillRect(next.x(), next.y() + (kRowHeight - thickness) / 2, kSwatchWidth, thickness,
                        qt_colour(entry.colour));
      painter->setFont(font);
      painter->setPen(qt_colour(colour::kInk));
      painter->drawText(QRect(next.x() + kSwatchWidth + 5, next.y(), width, kRowHeight), Qt::AlignVCenter,
                        label);
    }
    next.rx() += width + 16;
  }
  return legend.empty() ? 0 : next.y() - area.top() + kRowHeight;
}

int flow_remark(QPainter* painter, const std::vector<Remark>& remarks, size_t index, const QRect& area) {
  constexpr int kBarWidth = 4;
  constexpr int kGap = 10;
  const QFont lead_font = figure_font(12, true);
  const QFont text_font = figure_font(12);
  int lead_width = 0;
  for (const Remark& one : remarks)
    lead_width = std::max(lead_width, QFontMetrics(lead_font).horizontalAdvance(qt_text(one.lead)));
  const Remark& remark = remarks[index];
  const QRect lead_area = area.adjusted(kBarWidth + kGap, 2, -kGap, 0);
  const QRect text_area = lead_area.adjusted(lead_width + kGap, 0, 0, 0);
  const QString text = qt_text(remark.text);
  if (painter) {
    const QRect wash = area.adjusted(0, 0, 0, 2);  // over the space between rows, to join the next
    painter->fillRect(wash, qt_colour(blend(colour::kPaper, remark.accent, 0.08)));
    painter->fillRect(wash.left(), wash.top(), kBarWidth, wash.height(), qt_colour(remark.accent));
    QFont link_font = text_font;
    link_font.setUnderline(true);
    painter->setFont(remark.pick.line ? link_font : lead_font);
    painter->setPen(qt_colour(remark.pick.line ? colour::kBlue : colour::kInk));
    painter->drawText(lead_area, Qt::TextSingleLine | Qt::TextDontClip, qt_text(remark.lead));
    painter->setFont(text_font);
    painter->setPen(qt_colour(colour::kInk));
    painter->drawText(text_area, Qt::TextWordWrap | Qt::TextDontClip, text);
  }
  return QFontMetrics(text_font).boundingRect(text_area, Qt::TextWordWrap, text).height() + 2;
}

}  // namespace warpglass::views
