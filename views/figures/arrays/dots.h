#pragma once

#include "views/figures/arrays/shading.h"

namespace warpglass::views {

/// The raster of a panel whose y axis runs downwards.
class Dots {
 public:
  Dots(const Viewport& view, std::vector<Colour> palette);

  /// Replaces what it covers. Where cells outnumber dots, a dot shows the highest of its cells.
  void draw(const Layer& layer);

  /// Raises a rectangle to at least that shade. It is widened to `min_pixels` each way.
  void raise(Range x, Range y, Shade shade, double min_pixels = 0);

  /// The same for the elements that hold some bytes of an array.
  void raise_bytes(const report::ArrayShape& shape, uint64_t from, uint64_t to, Shade shade,
                   double min_pixels = 0);

  /// Turns grey the dots that are not raised in `mask`.
  void dim_outside(const Dots& mask);

  /// Draws the edges of elements, sectors and lines, or of banks, as far as they are wide enough.
  void draw_edges(const report::ArrayShape& shape);

  /// At a pixel from the panel's top left.
  Colour colour_at(Point pixel) const {
    return raster_.palette[raster_.dots[static_cast<size_t>(pixel.y * view_.density) * raster_.width +
                                        static_cast<size_t>(pixel.x * view_.density)]];
  }

  Raster take() { return std::move(raster_); }

 private:
  struct Span {
    int from = 0;
    int to = 0;
  };

  static Span span_of(Range range, double start, double scale, int length, double min_dots);
  Span columns_of(Range x, double min_dots = 0) const {
    return span_of(x, view_.x.from, x_scale_, raster_.width, min_dots);
  }
  Span rows_of(Range y, double min_dots = 0) const {
    return span_of(y, view_.y.from, y_scale_, raster_.height, min_dots);
  }
  void raise_dots(Span columns, Span rows, Shade shade);

  Viewport view_;
  Raster raster_;
  double x_scale_;  ///< Dots per unit.
  double y_scale_;
};

}  // namespace warpglass::views
