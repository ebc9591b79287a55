#include "views/plot/text_layout.h"

#include <QFontMetrics>
#include <QPainter>
#include <QTextLayout>
#include <algorithm>

#include "views/plot/marker.h"
#include "views/plot/qt_text.h"

namespace warpglass::views {

QFont figure_font(int pixels, bool bold) {
  QFont font;
  font.setPixelSize(pixels);
  font.setBold(bold);
  font.setHintingPreference(QFont::PreferVerticalHinting);  // full hinting changes widths with the scale
  return font;
}

int text_width(const QString& text, const QFont& font) {
  const QFontMetrics metrics(font);
  int width = 0;
  for (const QString& line : text.split('\n')) width = std::max(width, metrics.horizontalAdvance(line));
  return width;
}

QStringList wrapped(const QString& text, const QFont& font, int width, int max_lines) {
  if (text.isEmpty()) return {};
  width = std::max(width, 2 * font.pixelSize());
  QTextOption option;
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  const qsizetype max_letters = qsizetype{2} * max_lines * width / font.pixelSize();
  QStringList lines;
  for (QString paragraph : text.split('\n')) {
    if (paragraph.size() > max_letters)
      paragraph = paragraph.left(max_letters / 2) + "…" + paragraph.right(max_letters / 2);
    QTextLayout layout(paragraph, font);
    layout.setTextOption(option);
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
      line.setLineWidth(width);
      lines << paragraph.mid(line.textStart(), line.textLength()).trimmed();
    }
    layout.endLayout();
  }
  return lines;
}

int flow_lines(QPainter* painter, const QStringList& lines, const QFont& font, QColor ink,
               const QRect& area) {
  const QFontMetrics metrics(font);
  for (int i = 0; painter && i < lines.size(); ++i) {
    painter->setFont(font);
    painter->setPen(ink);
    painter->drawText(area.left(), area.top() + i * metrics.height() + metrics.ascent(), lines[i]);
  }
  return static_cast<int>(lines.size()) * metrics.height();
}

int flow_legend(QPainter* painter, const std::vector<LegendEntry>& legend, const QRect& area,
                const Medium& medium) {
  constexpr int kSwatchWidth = 14;
  constexpr int kIndent = kSwatchWidth + 5;
  constexpr int kLeading = 3;
  const QFont font = figure_font(12);
  QPoint next = area.topLeft() + QPoint(0, kLeading);
  int bottom = area.top();
  for (const LegendEntry& entry : legend) {
    const QStringList lines = wrapped(qt_text(entry.label), font, area.width() - kIndent);
    const int width = kIndent + text_width(lines.join('\n'), font);
    if (next.x() > area.left() && next.x() + width > area.right()) next = {area.left(), bottom + kLeading};
    if (painter && entry.marker) {
      paint_marker(*painter, *entry.marker,
                   QPointF(next) + QPointF(kSwatchWidth, QFontMetrics(font).height()) / 2,
                   medium.paint(entry.colour));
    } else if (painter) {
      const int thickness = entry.is_curve ? 2 : 10;
      painter->fillRect(next.x(), next.y() + (QFontMetrics(font).height() - thickness) / 2, kSwatchWidth,
                        thickness, medium.paint(entry.colour));
    }
    const QRect space(next + QPoint(kIndent, 0), QSize());
    bottom = std::max(bottom, next.y() + flow_lines(painter, lines, font, medium.paint(colour::kInk), space));
    next.rx() += width + 14;
  }
  return bottom - area.top();
}

int flow_remark(QPainter* painter, const std::vector<Remark>& remarks, size_t index, const QRect& area,
                const Medium& medium) {
  constexpr int kBarWidth = 4;
  constexpr int kGap = 8;
  QFont lead_font = figure_font(12, true);
  const QFont text_font = figure_font(12);
  int lead_width = 0;
  for (const Remark& one : remarks)
    lead_width = std::max(lead_width, text_width(qt_text(one.lead), lead_font));
  const Remark& remark = remarks[index];
  const bool is_link = !remark.pick.is_empty();
  if (is_link) {
    lead_font = text_font;
    lead_font.setUnderline(true);
  }
  if (painter) {
    const QRect wash = area.adjusted(0, 0, 0, 2);  // over the space between rows, to join the next
    painter->fillRect(wash, medium.paint(blend(colour::kPaper, remark.accent, 0.08)));
    painter->fillRect(wash.left(), wash.top(), kBarWidth, wash.height(), medium.paint(remark.accent));
  }
  QRect space = area.adjusted(kBarWidth + kGap, 2, -kGap, 0);
  const int lead_height = flow_lines(painter, wrapped(qt_text(remark.lead), lead_font, space.width()),
                                     lead_font, medium.paint(is_link ? colour::kBlue : colour::kInk), space);
  const bool is_beside = 4 * lead_width <= area.width();
  space.adjust(is_beside ? lead_width + kGap : 0, is_beside ? 0 : lead_height, 0, 0);
  const int text_height = flow_lines(painter, wrapped(qt_text(remark.text), text_font, space.width()),
                                     text_font, medium.paint(colour::kInk), space);
  return 2 + (is_beside ? std::max(lead_height, text_height) : lead_height + text_height);
}

}  // namespace warpglass::views
