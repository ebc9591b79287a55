#include "views/plot/diagram_layout.h"

#include <QPainter>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "views/plot/qt_text.h"
#include "views/plot/text_layout.h"

namespace warpglass::views {
namespace {

constexpr double kFactHeight = 15;
constexpr double kFactGap = 8;
constexpr double kBoxPadding = 8;
constexpr double kMeterPitch = 7;
constexpr double kArrowHead = 4;  // on either side of the shaft
constexpr double kMinBoxWidth = 76;

double width_of(const std::string& text, bool is_bold = false) {
  return text_width(qt_text(text), figure_font(kTickPixels, is_bold));
}

double meters_height(const Stage& stage) { return kMeterPitch * static_cast<double>(stage.meters.size()); }

}  // namespace

/// Facts as rows of a label and its values, or stacked with each label above its values.
class DiagramLayout::FactTable {
 public:
  FactTable(const std::vector<Fact>& facts, bool is_stacked) : facts_(facts), is_stacked_(is_stacked) {
    for (const Fact& fact : facts) {
      label_width_ = std::max(label_width_, width_of(fact.label));
      value_widths_.resize(fact.values.size());
      for (size_t i = 0; i < fact.values.size(); ++i)
        value_widths_[i] = std::max(value_widths_[i], width_of(fact.values[i], is_primary(fact)));
    }
  }

  double width() const {
    const double values = std::accumulate(value_widths_.begin(), value_widths_.end(), 0.0) +
                          kFactGap * static_cast<double>(value_widths_.size());
    return is_stacked_ ? std::max(label_width_, values - kFactGap) : label_width_ + values;
  }

  double height() const { return pitch() * static_cast<double>(facts_.size()); }

  void place(DiagramLayout& layout, QPointF top_middle) const {
    QRectF row(top_middle.x() - width() / 2, top_middle.y(), width(), pitch());
    for (const Fact& fact : facts_) {
      const auto write = [&](double left, double top, const std::string& text, Colour ink, bool is_bold) {
        layout.texts_.push_back({{left, top, 0, kFactHeight}, qt_text(text), ink, is_bold});
      };
      write(is_stacked_ ? top_middle.x() - width_of(fact.label) / 2 : row.left(), row.top(), fact.label,
            colour::kFaintInk, false);
      std::vector<double> widths;
      widths.reserve(fact.values.size());
      for (const std::string& value : fact.values) widths.push_back(width_of(value, is_primary(fact)));
      const std::vector<double>& columns = is_stacked_ ? widths : value_widths_;
      const double all = std::accumulate(columns.begin(), columns.end(), 0.0) +
                         kFactGap * static_cast<double>(columns.size() - 1);
      double left = is_stacked_ ? top_middle.x() - all / 2 : row.right() - all;
      for (size_t i = 0; i < fact.values.size(); left += columns[i++] + kFactGap) {
        write(left + columns[i] - widths[i], row.top() + (is_stacked_ ? kFactHeight - 2 : 0), fact.values[i],
              layout.diagram_.inks[i], is_primary(fact));
      }
      layout.tooltips_.push_back({row, &fact.tooltip});
      row.translate(0, pitch());
    }
  }

 private:
  bool is_primary(const Fact& fact) const { return &fact == facts_.data(); }
  double pitch() const { return is_stacked_ ? 2 * kFactHeight : kFactHeight; }

  const std::vector<Fact>& facts_;
  bool is_stacked_;
  double label_width_ = 0;
  std::vector<double> value_widths_;
};

DiagramLayout::DiagramLayout(const Diagram& diagram, const QRect& area) : diagram_(diagram), area_(area) {
  if (!place_across(false) && !place_across(true)) place_downwards();
}

double DiagramLayout::thickness_of(const Gauge& stream) const {
  return std::max(1.0, stream.share.value_or(0) * (diagram_.inks.size() > 1 ? 12 : 22));
}

double DiagramLayout::breadth_of(const Arrow& arrow) const {
  double breadth = 0;
  for (const Gauge& stream : arrow.streams) breadth += thickness_of(stream) + 2 * kArrowHead;
  return breadth;
}

/// Reads lie above or left of the line, and writes on its other side. Returns the breadth of the reads.
double DiagramLayout::place_arrows(const Stage& stage, QLineF towards_kernel) {
  const QPointF sideways = towards_kernel.dy() == 0 ? QPointF(0, 1) : QPointF(1, 0);
  const bool is_two_way = stage.written.streams.empty();
  const double reads = breadth_of(stage.read) / (is_two_way ? 2 : 1);
  double offset = -reads;
  for (const Arrow* arrow : {&stage.read, &stage.written}) {
    for (const Gauge& stream : arrow->streams) {
      const double half = thickness_of(stream) / 2 + kArrowHead;
      const QLineF line = towards_kernel.translated(sideways * (offset + half));
      arrows_.push_back({arrow == &stage.read ? line : QLineF(line.p2(), line.p1()), stream, is_two_way});
      tooltips_.push_back({QRectF(line.p1() - sideways * half, line.p2() + sideways * half).normalized(),
                           &arrow->facts.front().tooltip});
      offset += 2 * half;
    }
  }
  return reads;
}

void DiagramLayout::place_meters(const Stage& stage, QPointF corner, double width) {
  for (const Gauge& meter : stage.meters) {
    const QPointF start = corner + QPointF(0, kMeterPitch / 2);
    meters_.push_back({{start, start + QPointF(width, 0)}, meter});
    corner.ry() += kMeterPitch;
  }
}

void DiagramLayout::place_upright_box(const Stage& stage, const QRectF& rect) {
  boxes_.push_back(rect);
  tooltips_.push_back({rect, &stage.tooltip});
  const FactTable facts(stage.facts, true);
  const double middle = rect.center().x();
  const double top = rect.center().y() - (kFactHeight + 4 + meters_height(stage) + facts.height()) / 2;
  texts_.push_back({{middle - width_of(stage.name, true) / 2, top, 0, kFactHeight},
                    qt_text(stage.name),
                    colour::kInk,
                    true});
  place_meters(stage, {rect.left() + kBoxPadding, top + kFactHeight + 2}, rect.width() - 2 * kBoxPadding);
  facts.place(*this, {middle, top + kFactHeight + 4 + meters_height(stage)});
}

/// Places a row of stages to the right of the kernel, whose box is boxes[0]. Returns the y of its bottom
/// edge.
double DiagramLayout::place_band(std::span<const Stage> stages, const std::vector<Range>& boxes, double top,
                                 bool is_stacked) {
  double half = 0;
  for (const Stage& stage : stages) {
    const double share = stage.written.streams.empty() ? 0.5 : 1;
    const double arrows = share * std::max(breadth_of(stage.read), breadth_of(stage.written));
    for (const Arrow* arrow : {&stage.read, &stage.written})
      half = std::max(half, arrows + FactTable(arrow->facts, is_stacked).height() + kBoxPadding);
    half = std::max(half, (FactTable(stage.facts, true).height() + meters_height(stage)) / 2 + 20);
  }
  const double axis = top + half;
  for (size_t i = 0; i < stages.size(); ++i) {
    const Stage& stage = stages[i];
    place_upright_box(stage, {boxes[i + 1].from, top, boxes[i + 1].size(), 2 * half});
    const QLineF line(boxes[i + 1].from - 2, axis, boxes[i].to + 2, axis);
    const double reads = place_arrows(stage, line);
    const double writes = breadth_of(stage.read) + breadth_of(stage.written) - reads;
    const FactTable read(stage.read.facts, is_stacked);
    read.place(*this, {line.center().x(), axis - reads - 2 - read.height()});
    FactTable(stage.written.facts, is_stacked).place(*this, {line.center().x(), axis + writes + 2});
  }
  return top + 2 * half;
}

bool DiagramLayout::place_across(bool is_stacked) {
  constexpr double kMaxWidth = 1200;
  constexpr double kMaxShrink = 1.08;  // stacking doubles the height, so slightly smaller text is better
  std::vector<double> widths;          // alternately of boxes and of the gaps between them
  const auto widen = [&](size_t gap, const Stage& stage) {
    widths.resize(std::max(widths.size(), gap + 2));
    for (const Arrow* arrow : {&stage.read, &stage.written})
      widths[gap] = std::max(widths[gap], FactTable(arrow->facts, is_stacked).width() + 1.5 * kBoxPadding);
    const double text = std::max(FactTable(stage.facts, true).width(), width_of(stage.name, true));
    widths[gap + 1] = std::max({widths[gap + 1], kMinBoxWidth, text + 2 * kBoxPadding});
  };
  widen(0, diagram_.kernel);
  for (size_t i = 0; i < diagram_.levels.size(); ++i) widen(2 * i + 2, diagram_.levels[i]);
  if (diagram_.shared) widen(2, *diagram_.shared);
  widths.erase(widths.begin());
  const double needed = std::accumulate(widths.begin(), widths.end(), 0.0);
  const double space = std::min<double>(area_.width() - 1, kMaxWidth);
  if (needed > space * (is_stacked ? 1 : kMaxShrink)) return false;
  const double width = std::max(space, needed);
  const double spare = width - needed;

  std::vector<Range> boxes;
  double left = 0.5;
  for (size_t i = 0; i < widths.size(); ++i) {
    const double right = left + widths[i] + std::floor(spare / static_cast<double>(widths.size()));
    if (i % 2 == 0) boxes.push_back({left, right});
    left = right;
  }
  double bottom = place_band(diagram_.levels, boxes, 0.5, is_stacked);
  if (diagram_.shared) bottom = place_band({&*diagram_.shared, 1}, boxes, bottom + 16, is_stacked);
  place_upright_box(diagram_.kernel, {boxes[0].from, 0.5, boxes[0].size(), bottom - 0.5});
  size_ = {width, bottom + 1};
  return true;
}

/// Returns the y of its bottom edge.
double DiagramLayout::place_flat_box(const Stage& stage, Range across, double top) {
  const FactTable facts(stage.facts, false);
  const double heading = kFactHeight + meters_height(stage);
  const QRectF rect(across.from, top, across.size(), std::max(heading, facts.height()) + kBoxPadding);
  boxes_.push_back(rect);
  tooltips_.push_back({rect, &stage.tooltip});
  const QPointF corner(rect.left() + kBoxPadding, rect.center().y() - heading / 2);
  texts_.push_back({{corner, QSizeF(0, kFactHeight)}, qt_text(stage.name), colour::kInk, true});
  place_meters(stage, corner + QPointF(0, kFactHeight), kMinBoxWidth);
  facts.place(*this,
              {rect.right() - kBoxPadding - facts.width() / 2, rect.center().y() - facts.height() / 2});
  return rect.bottom();
}

void DiagramLayout::place_downwards() {
  constexpr double kComfortableWidth = 480;
  std::vector<const Stage*> stages = {&diagram_.kernel};
  if (diagram_.shared) stages.insert(stages.begin(), &*diagram_.shared);
  for (const Stage& stage : diagram_.levels) stages.push_back(&stage);
  double left = 0;
  double right = 0;
  double width = std::min<double>(area_.width(), kComfortableWidth);
  for (const Stage* stage : stages) {
    const double reads = breadth_of(stage->read) / (stage->written.streams.empty() ? 2 : 1);
    const double writes = breadth_of(stage->read) + breadth_of(stage->written) - reads;
    left = std::max(left, FactTable(stage->read.facts, false).width() + 4 + reads);
    right = std::max(right, FactTable(stage->written.facts, false).width() + 4 + writes);
    width = std::max({width, left + right,
                      std::max(kMinBoxWidth, width_of(stage->name, true)) +
                          FactTable(stage->facts, false).width() + 3 * kBoxPadding});
  }
  const double axis = (width + left - right) / 2;
  const auto place_link = [&](const Stage& stage, double top, bool is_above_kernel) {
    const FactTable read(stage.read.facts, false);
    const FactTable written(stage.written.facts, false);
    const double height = std::max({read.height(), written.height(), 2 * kFactHeight}) + kBoxPadding;
    const QLineF up(axis, top + height - 2, axis, top + 2);
    place_arrows(stage, is_above_kernel ? QLineF(up.p2(), up.p1()) : up);
    read.place(*this, {axis - left + read.width() / 2, top + (height - read.height()) / 2});
    written.place(*this, {axis + right - written.width() / 2, top + (height - written.height()) / 2});
    return top + height;
  };
  double top = 0.5;
  for (const Stage* stage : stages) {
    const bool is_shared = diagram_.shared && stage == &*diagram_.shared;
    if (!is_shared && stage != &diagram_.kernel) top = place_link(*stage, top, false);
    top = place_flat_box(*stage, {0.5, width - 0.5}, top);
    if (is_shared) top = place_link(*stage, top, true);
  }
  size_ = {width, top + 1};
}

int DiagramLayout::height() const {
  return static_cast<int>(std::ceil(size_.height() * std::min(1.0, area_.width() / size_.width())));
}

std::string DiagramLayout::tooltip_at(QPoint pixel) const {
  const QPointF at = QPointF(pixel - area_.topLeft()) * std::max(1.0, size_.width() / area_.width());
  for (const TooltipArea& part : tooltips_ | std::views::reverse) {
    if (part.rect.contains(at)) return *part.tooltip;
  }
  return {};
}

void DiagramLayout::paint_arrow(QPainter& painter, const PlacedGauge& arrow, const Medium& medium) const {
  constexpr double kHeadLength = 9;
  const bool is_used = arrow.gauge.share > 0.0;
  const QColor ink = medium.paint(is_used ? arrow.gauge.colour : colour::kNeutral);
  if (!is_used) {
    painter.setPen(QPen(ink, 1, arrow.gauge.share ? Qt::SolidLine : Qt::DotLine));
    painter.drawLine(arrow.line);
    return;
  }
  const QPointF along = (arrow.line.p2() - arrow.line.p1()) / arrow.line.length();
  const QPointF sideways(along.y(), -along.x());
  const double half = thickness_of(arrow.gauge) / 2;
  QPolygonF outline;
  const auto add_end = [&](QPointF tip, double way, bool has_head) {
    const QPointF neck = tip - along * (has_head ? way * kHeadLength : 0);
    outline << neck + sideways * way * half;
    const QPointF barb = sideways * way * (half + kArrowHead - 0.5);
    if (has_head) outline << neck + barb << tip << neck - barb;
    outline << neck - sideways * way * half;
  };
  add_end(arrow.line.p2(), 1, true);
  add_end(arrow.line.p1(), -1, arrow.is_two_way);
  painter.setPen(Qt::NoPen);
  painter.setBrush(ink);
  painter.drawPolygon(outline);
}

void DiagramLayout::paint(QPainter& painter, const Medium& medium) const {
  const double scale = std::min(1.0, area_.width() / size_.width());
  painter.save();
  painter.translate(area_.topLeft());
  painter.scale(scale, scale);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(medium.paint(colour::kNeutral), 1));
  painter.setBrush(medium.paint(colour::kPanel));
  for (const QRectF& box : boxes_) painter.drawRoundedRect(box, 5, 5);
  for (const PlacedGauge& meter : meters_) {
    QRectF bar(meter.line.p1() - QPointF(0, 2), meter.line.p2() + QPointF(0, 2));
    painter.fillRect(bar, medium.paint(colour::kRule));
    bar.setWidth(bar.width() * meter.gauge.share.value_or(0));
    if (!bar.isEmpty()) painter.fillRect(bar, medium.paint(meter.gauge.colour));
  }
  for (const PlacedGauge& arrow : arrows_) paint_arrow(painter, arrow, medium);
  for (const PlacedText& text : texts_) {
    painter.setFont(figure_font(kTickPixels, text.is_bold));
    painter.setPen(medium.paint(text.ink));
    painter.drawText(
        QPointF(text.rect.left(), text.rect.center().y() + QFontMetricsF(painter.font()).capHeight() / 2),
        text.text);
  }
  painter.restore();
}

}  // namespace warpglass::views
