#include "views/plot/cells.h"

#include <QImage>
#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <cmath>
#include <map>
#include <span>

namespace warpglass::views {
namespace {

/// Cells of one colour in a row.
struct CellRun {
  QRectF rect;
  Colour fill = 0;
};

/// Adds the visible runs of a row of equal-width cells that spans `whole`, whose width may be negative.
void add_runs(std::vector<CellRun>& runs, std::span<const Colour> cells, const QRectF& whole,
              const QRect& area) {
  const double width = whole.width() / static_cast<double>(cells.size());
  for (size_t from = 0, to = 0; from < cells.size(); from = to) {
    while (to < cells.size() && cells[to] == cells[from]) ++to;
    const QRectF run(whole.left() + width * static_cast<double>(from), whole.top(),
                     width * static_cast<double>(to - from), whole.height());
    const QRectF shown = run.normalized().intersected(area);
    if (!shown.isEmpty()) runs.push_back({shown, cells[from]});
  }
}

/// One path for each colour, which keeps a file small.
void paint_as_paths(QPainter& painter, const std::vector<CellRun>& runs, const QRect& area,
                    const Medium& medium) {
  constexpr double kOverlap = 0.2;  // otherwise viewers, which smooth each edge alone, show seams
  std::map<std::pair<int, Colour>, QPainterPath, std::greater<>> paths;  // the pale ones first
  for (const CellRun& run : runs) {
    QPainterPath& path = paths[{qGray(run.fill), run.fill}];
    path.setFillRule(Qt::WindingFill);
    path.addRect(run.rect.adjusted(-kOverlap, -kOverlap, kOverlap, kOverlap).intersected(area));
  }
  for (const auto& [key, path] : paths) painter.fillPath(path, medium.paint(key.second));
}

void paint_as_bitmap(QPainter& painter, const std::vector<CellRun>& runs, const QRect& area,
                     const Medium& medium) {
  QImage image(area.size() * medium.density, QImage::Format_RGB32);
  image.fill(medium.paint(colour::kPaper));
  const auto dot = [&](double pixel, int maximum) {
    return std::min(qRound(pixel * medium.density), maximum);
  };
  std::map<Colour, QRgb> shown;
  for (const CellRun& run : runs) {
    const auto [known, is_new] = shown.try_emplace(run.fill);
    if (is_new) known->second = medium.paint(run.fill).rgb();
    const QRectF rect = run.rect.translated(-area.topLeft());
    const int left = dot(rect.left(), image.width());
    const int right = dot(rect.right(), image.width());
    for (int y = dot(rect.top(), image.height()); y < dot(rect.bottom(), image.height()); ++y)
      std::fill_n(reinterpret_cast<QRgb*>(image.scanLine(y)) + left, right - left, known->second);
  }
  painter.drawImage(area, image);
}

void paint_cell_runs(QPainter& painter, const std::vector<CellRun>& runs, const QRect& area,
                     const Medium& medium) {
  (runs.size() <= medium.max_vectors ? paint_as_paths : paint_as_bitmap)(painter, runs, area, medium);
}

/// Max-pools the map down to at most that many columns and rows.
Map pooled(const Map& map, size_t max_columns, size_t max_rows) {
  const size_t rows = std::min(map.rows(), max_rows);
  Map result{.columns = std::min(map.columns, max_columns)};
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

}  // namespace

void paint_map(QPainter& painter, const Map& map, const QRect& area, const QTransform& to_pixels,
               const Medium& medium) {
  const QRectF whole(to_pixels.map(QPointF(0, 0)),
                     to_pixels.map(QPointF(map.cell.x * static_cast<double>(map.columns),
                                           map.cell.y * static_cast<double>(map.rows()))));
  const double density = std::min(medium.density, 2.0);  // a finer cell would not show in print
  const auto fitting = [&](double pixels) {
    return static_cast<size_t>(std::clamp(std::abs(pixels) * density, 1.0, 1e6));
  };
  const Map cells = pooled(map, fitting(whole.width()), fitting(whole.height()));
  const double height = whole.height() / static_cast<double>(cells.rows());
  std::vector<CellRun> runs;
  std::vector<Colour> row(cells.columns);
  for (size_t y = 0; y < cells.rows(); ++y) {
    std::ranges::transform(std::span(cells.shares).subspan(y * cells.columns, cells.columns), row.begin(),
                           heat);
    add_runs(runs, row, {whole.left(), whole.top() + height * static_cast<double>(y), whole.width(), height},
             area);
  }
  paint_cell_runs(painter, runs, area, medium);
}

void paint_raster(QPainter& painter, const Raster& raster, const QRect& area, const Medium& medium) {
  if (raster.dots.empty()) return;
  QImage image(raster.dots.data(), raster.width, raster.height, raster.width, QImage::Format_Indexed8);
  QList<QRgb> palette;
  for (const Colour colour : raster.palette) palette.push_back(medium.paint(colour).rgb());
  image.setColorTable(palette);
  painter.drawImage(area, image.convertToFormat(QImage::Format_RGB32));
}

void paint_stripes(QPainter& painter, const std::vector<Stripe>& stripes, const QRect& area,
                   const Medium& medium) {
  std::vector<CellRun> runs;
  for (const Stripe& stripe : stripes) {
    add_runs(runs, stripe.pixels,
             QRect(area.left(), area.top() + stripe.top, area.width(), stripe.bottom - stripe.top), area);
  }
  if (!runs.empty()) paint_cell_runs(painter, runs, area, medium);
}

}  // namespace warpglass::views
