#include "views/source/cost_margin.h"

#include <Qsci/qsciscintilla.h>

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>

#include "core/report/document/readable.h"
#include "views/plot/qt_text.h"
#include "views/plot/theme.h"
#include "views/source/syntax.h"

namespace warpglass::views {
namespace {

constexpr int kMarkWidth = 13;

void paint_mark(QPainter& painter, LineNote::Mark mark, const QPointF& at) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.translate(at);
  if (mark == LineNote::Mark::finding) {
    painter.setBrush(on_screen(colour::kOrange));
    painter.drawPolygon(QPolygonF{{QPointF(0, -4.5), QPointF(5, 4), QPointF(-5, 4)}});
  } else if (mark == LineNote::Mark::stop) {
    painter.setBrush(on_screen(colour::kVermilion));
    painter.drawEllipse(QPointF(), 5, 5);
    painter.fillRect(QRectF(-3, -1, 6, 2), Qt::white);
  }
  painter.restore();
}

}  // namespace

CostMargin::CostMargin(QsciScintilla& editor, const std::vector<uint32_t>& origins)
    : editor_(editor), origins_(origins) {
  setObjectName("cost_margin");
  QFont small = font();
  small.setPointSizeF(QFontInfo(small).pointSizeF() * 0.9);
  setFont(small);
  connect(&editor, &QsciScintilla::SCN_PAINTED, this, [this] { update(); });
}

void CostMargin::set_notes(LineNotes notes) {
  notes_ = std::move(notes);
  has_changes_ =
      std::ranges::any_of(notes_.by_line, [](const auto& one) { return !one.second.change.text.empty(); });
  fit_width();
  update();
}

void CostMargin::set_stale(bool is_stale) {
  if (std::exchange(is_stale_, is_stale) != is_stale) update();
}

void CostMargin::fit_width() {
  const QFontMetrics metrics = fontMetrics();
  const size_t maximum =
      numbers_by_origin && !origins_.empty() ? std::ranges::max(origins_) : origins_.size();
  number_width_ = metrics.horizontalAdvance(QString::number(std::max<size_t>(maximum, 99))) + 6;
  const bool has_calls =
      std::ranges::any_of(notes_.by_line, [](const auto& one) { return one.second.is_inclusive; });
  bar_width_ =
      notes_.full_bar > 0 ? metrics.horizontalAdvance(has_calls ? "Σ 1000 MiB" : "1,000 MiB") + 6 : 0;
  change_width_ = has_changes_ ? metrics.horizontalAdvance("+99.9%") + 3 : 0;
  setFixedWidth(number_width_ + kMarkWidth + bar_width_ + change_width_ + 3);
}

const LineNote* CostMargin::note_at(size_t row) const {
  if (row >= origins_.size() || origins_[row] == 0) return nullptr;
  const auto found = notes_.by_line.find(origins_[row]);
  return found == notes_.by_line.end() ? nullptr : &found->second;
}

std::optional<size_t> CostMargin::row_at(int y) const {
  const long shown = send(editor_, QsciScintilla::SCI_GETFIRSTVISIBLELINE) + y / editor_.textHeight(0);
  const auto row = static_cast<size_t>(send(editor_, QsciScintilla::SCI_DOCLINEFROMVISIBLE, shown));
  return row < origins_.size() ? std::optional(row) : std::nullopt;
}

void CostMargin::explain(int y, const QPoint& on_screen) {
  const std::optional<size_t> row = row_at(y);
  const LineNote* note = row ? note_at(*row) : nullptr;
  if (note == nullptr || note->tooltip.empty()) return QToolTip::hideText();
  QToolTip::showText(
      on_screen, "<qt>" + qt_text(note->tooltip) + (is_stale_ ? "<p><i>From before the edit.</i></p>" : ""),
      this);
}

bool CostMargin::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto& help = static_cast<const QHelpEvent&>(*event);
  explain(help.y(), help.globalPos());
  return true;
}

void CostMargin::mousePressEvent(QMouseEvent* event) {
  const std::optional<size_t> row = row_at(event->position().toPoint().y());
  if (row && event->button() == Qt::LeftButton) on_clicked(*row);
}

void CostMargin::wheelEvent(QWheelEvent* event) { QCoreApplication::sendEvent(editor_.viewport(), event); }

void CostMargin::paint_bar(QPainter& painter, const LineNote& note, const QRect& cell) const {
  const auto width_of = [&](double cost) {
    return cost > 0 ? std::max(1, qRound(cell.width() * std::min(1.0, cost / notes_.full_bar))) : 0;
  };
  // Paint the longest first, so that the end of each stays visible.
  const auto fill = [&](double cost, Colour hue, double share) {
    painter.fillRect(
        cell.left(), cell.top() + 1, width_of(cost), cell.height() - 2,
        is_stale_ ? wash_of(colour::kNeutral, 0.3) : wash_of(hue, note.is_inclusive ? 0.6 * share : share));
  };
  fill(note.cost, colour::kOrange, 0.7);
  fill(note.cost - note.waste, colour::kPurple, 0.4);
  fill(note.cost - note.waste - note.shared, colour::kSky, 0.5);

  const std::string& change = note.change.text;
  if (!change.empty() && note.other_cost > 0) {
    painter.fillRect(cell.left(), cell.bottom() - 1, width_of(*note.other_cost), 2,
                     on_screen(is_stale_ ? colour::kNeutral : colour::kFaintInk));
  }
  painter.setPen(on_screen(is_stale_ ? colour::kFaintInk : colour::kInk));
  if (note.cost > 0) {
    const std::string value =
        note.share ? report::rounded_percent(100 * *note.share) : report::readable_bytes(note.cost);
    painter.drawText(cell.adjusted(0, 0, -3, 0), Qt::AlignRight | Qt::AlignVCenter,
                     qt_text(note.is_inclusive ? "Σ " + value : value));
  }
  if (!is_stale_ && note.change.verdict != Verdict::none)
    painter.setPen(tint_of(ink_of(note.change.verdict)));
  painter.drawText(QRect(cell.right() + 1, cell.top(), change_width_, cell.height()),
                   Qt::AlignRight | Qt::AlignVCenter, qt_text(change));
}

void CostMargin::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), on_screen(colour::kPanel));
  painter.setClipRect(0, 0, width(), editor_.viewport()->height());
  const int row_height = editor_.textHeight(0);
  const long top = send(editor_, QsciScintilla::SCI_GETFIRSTVISIBLELINE);
  for (size_t row = row_at(0).value_or(origins_.size()); row < origins_.size(); ++row) {
    const auto y =
        static_cast<int>(send(editor_, QsciScintilla::SCI_VISIBLEFROMDOCLINE, row) - top) * row_height;
    if (y > height()) break;
    painter.setPen(on_screen(colour::kFaintInk));
    if (const size_t number = numbers_by_origin ? origins_[row] : row + 1; number != 0)
      painter.drawText(QRect(0, y, number_width_ - 1, row_height), Qt::AlignRight | Qt::AlignVCenter,
                       QString::number(number));
    const LineNote* note = note_at(row);
    if (note == nullptr) continue;
    paint_mark(painter, note->mark, QPointF(number_width_ + kMarkWidth / 2.0, y + row_height / 2.0));
    if (bar_width_ > 0)
      paint_bar(painter, *note, QRect(number_width_ + kMarkWidth, y, bar_width_, row_height));
  }
}

}  // namespace warpglass::views
