#include "views/figures/arrays/element_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/report/document/readable.h"
#include "core/report/replay/culprits.h"
#include "views/figures/arrays/cursor.h"
#include "views/figures/arrays/dots.h"
#include "views/figures/arrays/hover.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

/// Calls `visit` with each lane of the request at the cursor, and its first byte.
void for_each_lane(const Subject& subject, size_t array, const auto& visit) {
  const report::Step* step = step_at_cursor(subject);
  if (step == nullptr || step->array != array) return;
  const report::LanePattern& pattern = block_steps_of(subject)->patterns[step->pattern];
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if ((pattern.mask >> lane & 1) != 0)
      visit(*step, lane, static_cast<uint64_t>(step->origin + pattern.offsets[lane]));
  }
}

/// Draws an array for the pixels in view.
class ElementPainter {
 public:
  ElementPainter(const Subject& subject, size_t array, ColourBy by, const Shading& shading,
                 const Viewport& view)
      : subject_(subject),
        array_(array),
        by_(by),
        shading_(shading),
        view_(view),
        shape_(shape_shown(subject, array)),
        dots_(view, shading.palette) {}

  Picture paint() {
    const report::BlockSteps* block = block_steps_of(subject_);
    const report::Step* step = step_at_cursor(subject_);
    if (step != nullptr) {
      draw_moment(*block, *step);
    } else {
      for (const Layer& layer : shading_.layers[array_]) dots_.draw(layer);
      if (block != nullptr) light_block(*block);
      if (const report::Culprits* culprits = subject_.culprits()) mark(*culprits);
    }
    Picture picture;
    add_numbers(picture, step != nullptr);
    dots_.draw_edges(shape_);
    picture.raster = dots_.take();
    return picture;
  }

 private:
  void raise_runs(Dots& dots, const report::BlockSteps& block, std::optional<uint32_t> warp,
                  Shade shade) const {
    for (const report::TouchedRun& run : std::ranges::equal_range(
             block.runs, array_, {}, [](const report::TouchedRun& one) { return size_t{one.array}; })) {
      if (warp.value_or(run.warp) == run.warp) dots.raise_bytes(shape_, run.from, run.to, shade, 3);
    }
  }

  void light_block(const report::BlockSteps& block) {
    Dots mask(view_, {});
    raise_runs(mask, block, std::nullopt, 1);
    dots_.dim_outside(mask);
    if (subject_.selection.warp) raise_runs(dots_, block, subject_.selection.warp, shade::kMarked);
  }

  void mark(const report::Culprits& culprits) {
    if (!subject_.selection.block) dots_.dim_outside(Dots(view_, {}));
    for (const report::MarkedSectors& marked : culprits.marks) {
      if (shape_.space != report::Space::global || marked.buffer != shape_.name) continue;
      for (const uint64_t sector : marked.sectors)
        dots_.raise_bytes(shape_, sector * kSectorBytes, (sector + 1) * kSectorBytes, shade::kMarked, 2);
    }
  }

  void draw_moment(const report::BlockSteps& block, const report::Step& step) {
    raise_runs(dots_, block, subject_.selection.warp, shade::kOfBlock);
    for (size_t level = 0; level < block.stays.size() && step.cycle < block.stays_known_until; ++level) {
      for (const report::Stay& stay : block.stays[level]) {
        if (stay.array != array_ || !stay.cycles.contains(step.cycle)) continue;
        const uint64_t start = uint64_t{stay.line} * kLineBytes;
        dots_.raise_bytes(shape_, start, start + kLineBytes, level == 0 ? shade::kInL1 : shade::kInL2);
      }
    }
    for_each_lane(subject_, array_, [&](const report::Step& request, uint32_t lane, uint64_t byte) {
      dots_.raise_bytes(shape_, byte, byte + request.width,
                        (request.missed_lanes >> lane & 1) != 0 ? shade::kMiss : shade::kHit, 4);
    });
  }

  /// In an element that is large enough: the first lane on it, its bank, or its value.
  std::string number_in(uint64_t row, uint64_t column, bool is_moment) const {
    const uint64_t start = (row * shape_.columns + column) * shape_.element_bytes;
    if (start >= shape_.bytes) return {};
    std::string text;
    for_each_lane(subject_, array_, [&](const report::Step& request, uint32_t lane, uint64_t byte) {
      if (start - byte >= request.width) return;
      if (text.empty()) return void(text = fmt::to_string(lane));
      if (!text.ends_with('+')) text += '+';
    });
    if (is_moment) return text;
    if (shape_.space == report::Space::shared) return fmt::to_string(bank_of(shape_, start));
    const FoundCell found = find_cell(subject_, array_, row, column);
    if (found.cell == nullptr || found.cell->accesses == 0 || found.region.rows * found.region.columns != 1)
      return {};
    if (by_ == ColourBy::block) return fmt::to_string(found.cell->block.number);
    if (by_ == ColourBy::warp) return fmt::to_string(found.cell->warp.number);
    if (by_ == ColourBy::sm) return fmt::to_string(found.cell->sm.number);
    const std::optional<double> value =
        by_ != ColourBy::first_touch ? value_of(*found.cell, by_, 1, 1) : std::nullopt;
    return value ? report::readable_count(std::round(*value)) : "";
  }

  void add_numbers(Picture& picture, bool is_moment) const {
    constexpr double kMinWidth = 20;
    constexpr double kMinHeight = 15;
    constexpr double kInset = 2;
    const double width = view_.width / view_.x.size();
    const double height = view_.height / view_.y.size();
    if (width < kMinWidth || height < kMinHeight) return;
    for (auto row = static_cast<uint64_t>(std::ceil(view_.y.from));
         static_cast<double>(row + 1) <= view_.y.to; ++row) {
      for (auto column = static_cast<uint64_t>(std::ceil(view_.x.from));
           static_cast<double>(column + 1) <= view_.x.to; ++column) {
        std::string text = number_in(row, column, is_moment);
        if (text.empty()) continue;
        const Point corner{(static_cast<double>(column) - view_.x.from) * width,
                           (static_cast<double>(row) - view_.y.from) * height};
        picture.boxes.push_back({{corner.x + kInset, corner.y + kInset},
                                 {corner.x + width - 1, corner.y + height - 1},
                                 dots_.colour_at({corner.x + width / 2, corner.y + height / 2}),
                                 std::move(text)});
      }
    }
  }

  const Subject& subject_;
  size_t array_;
  ColourBy by_;
  const Shading& shading_;
  const Viewport& view_;
  const report::ArrayShape& shape_;
  Dots dots_;
};

Axis element_axis(uint64_t count, bool is_vertical) {
  constexpr double kMinShown = 8;
  const auto size = static_cast<double>(count);
  Axis axis = is_vertical ? count_axis("", size, 0) : count_axis("", 0, size);
  axis.numbers_cells = true;
  axis.max_ticks = 5;
  axis.zoom = Zoom{{0, size}, std::min(size, kMinShown)};
  return axis;
}

/// A box round some bytes of an array, which may be only a few pixels.
class Bounds {
 public:
  explicit Bounds(const report::ArrayShape& shape) : shape_(shape) {}

  void add(uint64_t from, uint64_t to) {
    const uint64_t first = from / shape_.element_bytes;
    const uint64_t last = (to - 1) / shape_.element_bytes;
    const uint64_t top = first / shape_.columns;
    const uint64_t bottom = last / shape_.columns;
    widen(x_, top == bottom ? first % shape_.columns : 0,
          top == bottom ? last % shape_.columns : shape_.columns - 1);
    widen(y_, top, bottom);
  }

  bool is_empty() const { return x_.size() < 0; }
  bool is_small() const {
    return x_.size() < 2 * margin(shape_.columns) && y_.size() < 2 * margin(shape_.rows());
  }

  Highlight outline(bool is_chosen) const {
    return {Range{x_.from - margin(shape_.columns), x_.to + margin(shape_.columns)},
            Range{y_.from - margin(shape_.rows()), y_.to + margin(shape_.rows())}, is_chosen};
  }

 private:
  static double margin(uint64_t length) { return static_cast<double>(length) / 50; }
  static void widen(Range& range, uint64_t first, uint64_t last) {
    range = {std::min(range.from, static_cast<double>(first)),
             std::max(range.to, static_cast<double>(last + 1))};
  }

  const report::ArrayShape& shape_;
  Range x_{HUGE_VAL, 0};
  Range y_{HUGE_VAL, 0};
};

/// Round the lanes at the cursor, or else round the chosen block's elements if they are easy to miss.
std::optional<Highlight> outline_in(const Subject& subject, size_t array) {
  Bounds bounds(shape_shown(subject, array));
  if (step_at_cursor(subject) != nullptr) {
    for_each_lane(subject, array, [&](const report::Step& step, uint32_t /*lane*/, uint64_t byte) {
      bounds.add(byte, byte + step.width);
    });
    return bounds.is_empty() ? std::nullopt : std::optional(bounds.outline(true));
  }
  const report::BlockSteps* block = block_steps_of(subject);
  if (block == nullptr) return std::nullopt;
  for (const report::TouchedRun& run : block->runs) {
    if (run.array == array) bounds.add(run.from, run.to);
  }
  return !bounds.is_empty() && bounds.is_small() ? std::optional(bounds.outline(false)) : std::nullopt;
}

}  // namespace

std::string plane_of(const report::ArrayShape& shape, size_t array) {
  return fmt::format("{} {} {}", array, shape.name, shape.columns);
}

std::string array_title(const report::ArrayShape& shape) {
  const std::string size =
      shape.shape_origin == report::ShapeOrigin::folded
          ? report::counted(shape.elements(), "element")
          : fmt::format("{}×{}", report::with_commas(shape.rows()), report::with_commas(shape.columns));
  return fmt::format("{}{}, {}", shortened(shape.name),
                     shape.space == report::Space::shared ? " (shared)" : "", size);
}

Panel element_panel(const Subject& subject, size_t array, ColourBy by,
                    const std::shared_ptr<const Shading>& shading) {
  const report::ArrayShape& shape = shape_shown(subject, array);
  Panel panel{.title = array_title(shape),
              .x = element_axis(shape.columns, false),
              .y = element_axis(shape.rows(), true)};
  panel.plane = plane_of(shape, array);
  panel.binned = {
      [=](const Viewport& view) { return ElementPainter(subject, array, by, *shading, view).paint(); },
      [=](const Viewport& /*view*/, Point at) { return probe_element(subject, array, by, at); }};
  if (const std::optional<Highlight> outline = outline_in(subject, array))
    panel.highlights.push_back(*outline);
  const std::optional<size_t> buffer = subject.selection.buffer;
  if (buffer && shape.space == report::Space::global && subject.kernel().buffers[*buffer].name == shape.name)
    panel.highlights.emplace_back();
  return panel;
}

}  // namespace warpglass::views
