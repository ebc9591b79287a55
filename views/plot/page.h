#pragma once

#include <QImage>
#include <filesystem>
#include <optional>
#include <string>

#include "views/figures/figure.h"
#include "views/plot/drawing.h"

namespace warpglass::views {

inline constexpr double kMillimetresPerInch = 25.4;
inline constexpr double kColumnMillimetres = 85;
inline constexpr double kTwoColumnsMillimetres = 178;
inline constexpr double kMinFontPoints = 4;
inline constexpr double kMaxFontPoints = 48;
inline constexpr int kMinDpi = 30;
inline constexpr int kMaxDpi = 2400;

/// How a figure is put on a page. The default matches 1,000 screen pixels, at twice the screen's resolution.
struct PageStyle {
  double width = 1000 * kMillimetresPerInch / 96;  ///< In millimetres.
  std::optional<double> height;                    ///< If empty, the figure's natural height.
  double font_points = 8.25;                       ///< Of tick labels. All else is in proportion.
  int dpi = 192;                                   ///< Of a PNG.
  Theme theme = Theme::light;
  bool is_bare = false;  ///< No title and no notes, for a paper that has its own.
};

/// A style of that width, with the font size and resolution that journals require.
PageStyle printed_style(double width);

/// Millimetres per logical pixel at that font size.
double pixel_millimetres(double font_points);

/// A figure laid out in a style. Any thread may paint or encode it.
struct Page {
  Drawing drawing;
  QSizeF millimetres;
  int dpi = 0;
  QString title;

  QSize dots() const;
};

/// It needs a QApplication, and that application's thread. Throws InputError if the figure cannot fit.
Page lay_out_page(Figure figure, const PageStyle& style);

/// Throws InputError if an image of that size would be too large.
void check_dots(QSize dots);

/// Throws as check_dots does.
QImage image_of_page(const Page& page, QSize dots);

enum class ImageFormat { png, pdf, svg };

/// Whether a path asks for a figure's data and not its picture.
bool names_csv(const std::filesystem::path& path);

/// The format that a path's extension picks. Throws InputError.
ImageFormat image_format_of(const std::filesystem::path& path);

/// The bytes of a page's file. In PDF and SVG, a heatmap or a timeline of more rectangles than
/// `max_vectors` is a lossless bitmap.
std::string encode_page(const Page& page, ImageFormat format, size_t max_vectors = 40'000);

inline std::string render_figure(const Figure& figure, ImageFormat format, const PageStyle& style = {}) {
  return encode_page(lay_out_page(figure, style), format);
}

}  // namespace warpglass::views
