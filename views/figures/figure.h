#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "views/figures/diagram.h"
#include "views/figures/palette.h"
#include "views/selection/selection.h"

// A figure as plain shapes on axes. The window and every export draw the same description. All text is
// plain: none of it is ever read as markup.
namespace warpglass::views {

struct Point {
  double x = 0;
  double y = 0;
};

struct Range {
  double from = 0;
  double to = 0;

  double size() const { return to - from; }
};

/// How far the user may zoom and pan an axis. All x axes of a figure that have one move together.
struct Zoom {
  Range whole;
  double minimum = 1;
};

struct Tick {
  double at = 0;
  std::string label;
};

struct Axis {
  enum class Style { hidden, counts, named };

  Style style = Style::hidden;  ///< `counts` chooses its own whole-number ticks; `named` has `ticks`.
  std::string label;
  double from = 0;  ///< At the left or the bottom; it may be the larger.
  double to = 1;
  std::vector<Tick> ticks;
  int max_ticks = 6;           ///< Roughly, for `counts` and `name_of_cell`.
  bool numbers_cells = false;  ///< For `counts`: tick n stands in the middle of the cell from n to n + 1.
  bool has_line = true;
  bool has_grid = false;
  std::function<std::string(size_t)>
      name_of_cell;  ///< Replaces `ticks` where cells are too many to name all.
  std::optional<Zoom> zoom;
  bool keeps_ticks = false;  ///< Each names a category, so crowded ones are rotated rather than dropped.
  double unit =
      1;  ///< For `counts`: the length of what its ticks count, such as the cycles in a microsecond.
};

/// Drawn at least a pixel each way, with its text if that fits.
struct Box {
  Point from;
  Point to;
  Colour fill = colour::kBlue;
  std::string text;
};

struct Link {
  Point from;
  Point to;
  Colour colour = colour::kNeutral;
  double width = 1;  ///< In pixels.
};

/// A ring is larger than a disc, so that neither hides the other.
enum class Marker { small_disc, disc, ring };

struct Dot {
  Point at;
  Colour colour = colour::kBlue;
  Marker marker = Marker::small_disc;
};

/// One line of text, centred on the height of `at`.
struct Label {
  Point at;
  std::string text;
  Colour ink = colour::kInk;
  bool ends_there = false;
};

/// A labelled vertical line.
struct Mark {
  double x = 0;
  std::string label;
};

/// A grid of equal cells. Where cells outnumber pixels, a pixel shows the largest of its cells.
struct Map {
  Point cell{1, 1};  ///< Its size on the axes; the first cell starts at 0, 0.
  size_t columns = 0;
  std::vector<double> shares;  ///< Row by row, as `heat` takes them.

  size_t rows() const { return columns == 0 ? 0 : shares.size() / columns; }
};

/// An outline round part of a panel. It spans the panel along an axis for which it has no range.
struct Highlight {
  std::optional<Range> x;
  std::optional<Range> y;
  bool is_chosen = true;  ///< Otherwise it is only related to the selection.
};

/// What is under the pointer.
struct Probe {
  std::string text;
  Pick pick;  ///< What a click selects.
};

/// What a panel shows now: the ascending ranges of its axes, on at least a pixel each way.
struct Viewport {
  Range x;
  Range y;
  int width = 1;
  int height = 1;
  double density = 1;  ///< The dots per pixel that a Raster should have.

  double x_per_pixel() const { return x.size() / width; }
};

/// Rows of pixels across a panel, all alike.
struct Stripe {
  int top = 0;
  int bottom = 0;  ///< Excluded.
  std::vector<Colour> pixels;
};

/// A bitmap that fills a panel.
struct Raster {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> dots;  ///< Row by row from the top, as indices in `palette`.
  std::vector<Colour> palette;
};

/// Shapes in pixels from a panel's top left, and inside the panel.
struct Picture {
  std::vector<Stripe> stripes;
  std::vector<Box> boxes;
  Raster raster;  ///< Below the others.
};

/// Content with too many parts to list as shapes, which is drawn afresh for the pixels in view.
struct Binned {
  std::function<Picture(const Viewport&)> picture;
  std::function<Probe(const Viewport&, Point)> probe;
};

struct Panel {
  std::string title;
  std::string absence;  ///< Why there is nothing to draw, if so.
  double stretch = 1;   ///< Its share of the row's width.
  int fixed_width = 0;  ///< In pixels; replaces `stretch`.
  Axis x;
  Axis y;
  Axis right;
  Map map;
  std::vector<Link> links;
  std::vector<Box> boxes;
  std::vector<Point> curve;  ///< Against `right`.
  std::vector<Mark> marks;
  std::function<Probe(Point)> probe;  ///< May refer to the report, which must outlive the figure.
  std::optional<Binned> binned;       ///< So may this.
  std::vector<Dot> dots;
  std::vector<Label> labels;
  std::vector<Highlight> highlights;
  bool picks_time = false;  ///< Its x is in cycles, and a drag along it selects a range of them.
  std::shared_ptr<const Diagram> diagram;  ///< Replaces the axes and shapes.
  /// If it is not empty, the panel zooms alone and both ways at once, and keeps its zoom under this name.
  std::string plane;
};

struct Row {
  int height = 0;  ///< The minimum that is legible, in pixels, with titles and axes.
  std::vector<Panel> panels;
};

struct LegendEntry {
  std::string label;
  Colour colour = colour::kInk;
  bool is_curve = false;
  std::optional<Marker> marker;  ///< Replaces the swatch.
};

/// A paragraph above the panels, on a tint of its accent.
struct Remark {
  std::string lead;
  std::string text;
  Colour accent = colour::kNeutral;
  Pick pick;  ///< As a Probe's.
};

/// A value's key for each variant's name.
using Choices = std::map<std::string, std::string>;

struct Figure {
  std::string title;
  std::string caption;  ///< Kernel, device and origin.
  std::vector<Remark> remarks;
  std::vector<LegendEntry> legend;
  std::vector<Row> rows;
  std::string note;               ///< How to read it.
  bool grows = true;              ///< Whether more height helps.
  std::vector<Remark> footnotes;  ///< Below the panels.
  std::string scope;              ///< The line, buffer or cache shown, for a caption used without the title.
  std::string name;               ///< Its kind's.
  Choices choices;                ///< Those that it was made with.
  std::function<std::string()> data;  ///< Its numbers as CSV. May refer to the report, as a probe may.
};

}  // namespace warpglass::views
