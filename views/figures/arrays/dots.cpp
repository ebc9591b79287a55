#include "views/figures/arrays/dots.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/gpu_constants.h"

namespace warpglass::views {
namespace {

/// The cells of that size, from `start`, that a range meets.
std::pair<size_t, size_t> cells_in(Range range, double start, double size, size_t count) {
  const auto clamped = [&](double cell) {
    return static_cast<size_t>(std::clamp(cell, 0.0, static_cast<double>(count)));
  };
  return {clamped(std::floor((range.from - start) / size)), clamped(std::ceil((range.to - start) / size))};
}

Range cell_range(size_t cell, Range whole, double size) {
  const double from = whole.from + static_cast<double>(cell) * size;
  return {from, std::min(from + size, whole.to)};
}

}  // namespace

Dots::Dots(const Viewport& view, std::vector<Colour> palette)
    : view_(view),
      raster_{static_cast<int>(std::ceil(view.width * view.density)),
              static_cast<int>(std::ceil(view.height * view.density)),
              {},
              std::move(palette)},
      x_scale_(raster_.width / view.x.size()),
      y_scale_(raster_.height / view.y.size()) {
  raster_.dots.resize(static_cast<size_t>(raster_.width) * raster_.height);
}

Dots::Span Dots::span_of(Range range, double start, double scale, int length, double min_dots) {
  double from = (range.from - start) * scale;
  double to = (range.to - start) * scale;
  if (to <= 0 || from >= length) return {};
  const double lacking = std::max(0.0, min_dots - (to - from)) / 2;
  from = std::clamp(from - lacking + 0.5, 0.0, length - 1.0);
  to = std::clamp(to + lacking + 0.5, 0.0, 1.0 * length);
  return {static_cast<int>(from), std::max(static_cast<int>(to), static_cast<int>(from) + 1)};
}

void Dots::raise_dots(Span columns, Span rows, Shade shade) {
  for (int row = rows.from; row < rows.to; ++row) {
    Shade* const dots = &raster_.dots[static_cast<size_t>(row) * raster_.width];
    for (int column = columns.from; column < columns.to; ++column)
      dots[column] = std::max(dots[column], shade);
  }
}

void Dots::raise(Range x, Range y, Shade shade, double min_pixels) {
  raise_dots(columns_of(x, min_pixels * view_.density), rows_of(y, min_pixels * view_.density), shade);
}

void Dots::draw(const Layer& layer) {
  const Span all_columns = columns_of(layer.x);
  const Span all_rows = rows_of(layer.y);
  const auto row_at = [&](int row) {
    return std::span(raster_.dots).subspan(static_cast<size_t>(row) * raster_.width, raster_.width);
  };
  for (int row = all_rows.from; row < all_rows.to; ++row)
    std::fill(row_at(row).begin() + all_columns.from, row_at(row).begin() + all_columns.to,
              shade::kUntouched);

  const auto [first_column, end_column] = cells_in(view_.x, layer.x.from, layer.cell.x, layer.across);
  const auto [first_row, end_row] =
      cells_in(view_.y, layer.y.from, layer.cell.y, layer.shades.size() / layer.across);
  std::vector<Span> spans;
  for (size_t column = first_column; column < end_column; ++column)
    spans.push_back(columns_of(cell_range(column, layer.x, layer.cell.x)));
  std::vector<Shade> line(raster_.width);
  for (size_t row = first_row; row < end_row; ++row) {
    std::ranges::fill(line, shade::kUntouched);
    const Shade* cell = &layer.shades[row * layer.across + first_column];
    for (const Span span : spans) {
      for (int column = span.from; column < span.to; ++column) line[column] = std::max(line[column], *cell);
      ++cell;
    }
    const Span rows = rows_of(cell_range(row, layer.y, layer.cell.y));
    for (int y = rows.from; y < rows.to; ++y)
      std::ranges::transform(line, row_at(y), row_at(y).begin(),
                             [](Shade one, Shade other) { return std::max(one, other); });
  }
}

void Dots::raise_bytes(const report::ArrayShape& shape, uint64_t from, uint64_t to, Shade shade,
                       double min_pixels) {
  const uint64_t first = from / shape.element_bytes;
  const uint64_t last = (std::min(to, shape.bytes) - 1) / shape.element_bytes;
  if (from >= to || first > last) return;
  const auto raise_rows = [&](uint64_t row, uint64_t end_row, uint64_t column, uint64_t end_column) {
    if (row >= end_row) return;
    raise({static_cast<double>(column), static_cast<double>(end_column)},
          {static_cast<double>(row), static_cast<double>(end_row)}, shade, min_pixels);
  };
  const uint64_t top = first / shape.columns;
  const uint64_t bottom = last / shape.columns;
  const uint64_t end_column = last - bottom * shape.columns + 1;
  raise_rows(top, top + 1, first - top * shape.columns, top == bottom ? end_column : shape.columns);
  raise_rows(top + 1, bottom, 0, shape.columns);
  if (top != bottom) raise_rows(bottom, bottom + 1, 0, end_column);
}

void Dots::dim_outside(const Dots& mask) {
  std::ranges::transform(raster_.dots, mask.raster_.dots, raster_.dots.begin(),
                         [](Shade dot, Shade masked) -> Shade {
                           return masked == 0 && dot > shade::kLit ? dot - shade::kLit : dot;
                         });
}

void Dots::draw_edges(const report::ArrayShape& shape) {
  const auto elements = static_cast<double>(shape.elements());
  const auto columns = static_cast<double>(shape.columns);
  const auto rows = static_cast<double>(shape.rows());
  if (const double rest = elements - (rows - 1) * columns;
      rest < columns && (columns - rest) * x_scale_ >= 1 && y_scale_ >= 1)
    raise({rest, columns}, {rows - 1, rows}, shade::kOutside);

  const double min_dots = 7 * view_.density;
  const int thickness = std::max(1, static_cast<int>(view_.density));
  if (y_scale_ < min_dots / 2) return;
  const bool is_shared = shape.space == report::Space::shared;
  const std::array<std::pair<uint64_t, Shade>, 3> edges{
      {{shape.element_bytes, shade::kElementEdge},
       {is_shared ? sizeof(uint32_t) : kSectorBytes, shade::kSectorEdge},
       {kLineBytes, shade::kLineEdge}}};
  const auto [first_row, end_row] = cells_in(view_.y, 0, 1, shape.rows());
  const auto [first_column, end_column] = cells_in(view_.x, 0, 1, shape.columns);
  const uint64_t pitch = shape.columns * shape.element_bytes;
  for (uint64_t row = first_row; row < end_row; ++row) {
    const Span down = rows_of({static_cast<double>(row), static_cast<double>(row + 1)});
    if (std::min(x_scale_, y_scale_) >= min_dots)
      raise_dots({0, raster_.width}, {down.from, std::min(down.to, down.from + thickness)},
                 shade::kElementEdge);
    for (const auto& [bytes, edge] : edges) {
      if (static_cast<double>(bytes) / shape.element_bytes * x_scale_ < min_dots ||
          (edge == shade::kElementEdge && y_scale_ < min_dots))
        continue;
      const uint64_t start = shape.offset + row * pitch;
      const uint64_t end = std::min(start + end_column * shape.element_bytes, shape.offset + shape.bytes);
      for (uint64_t at = (start + first_column * shape.element_bytes + bytes - 1) / bytes * bytes; at < end;
           at += bytes) {
        const double x = static_cast<double>(at - start) / shape.element_bytes;
        if (x < view_.x.from) continue;
        const int left = columns_of({x, x + 1}).from;
        raise_dots({left, std::min(raster_.width, left + thickness * (edge == shade::kLineEdge ? 2 : 1))},
                   down, edge);
      }
    }
  }
}

}  // namespace warpglass::views
