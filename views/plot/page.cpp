#include "views/plot/page.h"

#include <fmt/core.h>

#include <QBuffer>
#include <QFontInfo>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QSvgGenerator>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "views/plot/canvas.h"
#include "views/plot/qt_text.h"
#include "views/plot/text_layout.h"

namespace warpglass::views {
namespace {

constexpr double kPointsPerInch = 72;
constexpr double kVectorDensity = 4;  // bitmaps are enlarged, since viewers of PDF and SVG blur a small one

void check_page_size(const PageStyle& style) {
  constexpr int kMinPixels = 280;
  constexpr int kMaxPixels = 6000;
  const double pixel = pixel_millimetres(style.font_points);
  if (!(style.width / pixel >= kMinPixels)) {
    throw InputError(fmt::format("{:.4g} mm is too narrow for {:g} pt text: use {:.0f} mm, or a smaller font",
                                 style.width, style.font_points, std::ceil(kMinPixels * pixel)));
  }
  if (std::max(style.width, style.height.value_or(0)) / pixel > kMaxPixels) {
    throw InputError(fmt::format("with {:g} pt text, a figure can be at most {:.0f} mm each way",
                                 style.font_points, std::floor(kMaxPixels * pixel)));
  }
}

void write_pdf(const Page& page, size_t max_vectors, QBuffer& file) {
  QPdfWriter writer(&file);
  writer.setTitle(page.title);
  writer.setCreator("Warpglass");
  writer.setResolution(static_cast<int>(kPointsPerInch));
  writer.setPageSize(QPageSize(page.millimetres, QPageSize::Millimeter, {}, QPageSize::ExactMatch));
  writer.setPageMargins({});
  QPainter painter(&writer);
  const QSize size = page.drawing.size;  // Qt rounds a page to whole points
  painter.scale(1.0 * writer.width() / size.width(), 1.0 * writer.height() / size.height());
  paint_drawing(painter, page.drawing, kVectorDensity, max_vectors);
}

void write_svg(const Page& page, size_t max_vectors, QBuffer& file) {
  constexpr int kStepsPerMillimetre = 10;
  QSvgGenerator generator;
  generator.setOutputDevice(&file);
  generator.setTitle("Warpglass figure");  // Qt 6.4 does not escape a title, so none of the user's text
  generator.setDescription({});
  generator.setResolution(qRound(kStepsPerMillimetre * kMillimetresPerInch));
  generator.setSize((page.millimetres * kStepsPerMillimetre).toSize());
  generator.setViewBox(QRect({}, page.drawing.size));
  QPainter painter(&generator);
  paint_drawing(painter, page.drawing, kVectorDensity, max_vectors);
}

/// Qt writes a group for every change of state, drawn with or not, and names the font by an alias that
/// browsers lack. It escapes the quotes and brackets of text, so no label can match these patterns.
QByteArray tidied_svg(const QByteArray& svg) {
  const QString family = QFontInfo(figure_font(kTickPixels)).family().toHtmlEscaped();
  return QString::fromUtf8(svg)
      .remove(QRegularExpression(R"(<g [^>]*>\s*</g>\s*)"))
      .replace(QRegularExpression(R"(font-family="[^"]*")"),
               "font-family=\"'" + family + "', Verdana, sans-serif\"")
      .toUtf8();
}

}  // namespace

PageStyle printed_style(double width) { return {.width = width, .font_points = 7, .dpi = 600}; }

double pixel_millimetres(double font_points) {
  return font_points / kTickPixels * kMillimetresPerInch / kPointsPerInch;
}

QSize Page::dots() const { return (millimetres * dpi / kMillimetresPerInch).toSize(); }

Page lay_out_page(Figure figure, const PageStyle& style) {
  constexpr int kWideWidth = 900;
  check_page_size(style);
  const QString title = qt_text(figure.title);
  if (style.is_bare) {
    if (!figure.scope.empty()) figure.caption = figure.scope + " · " + figure.caption;
    figure.title = figure.note = {};
    figure.footnotes = {};
  }
  const int width = qRound(style.width / pixel_millimetres(style.font_points));
  const double pixel = style.width / width;
  Canvas canvas;
  canvas.lay_out(figure, width, style.theme);
  int height = canvas.natural_height() * (figure.grows && width >= kWideWidth ? 6 : 5) / 5;
  if (style.height) height = qRound(*style.height / pixel);
  if (height < canvas.min_height()) {
    throw InputError(fmt::format("{:.4g} mm is too low for this figure with {:g} pt text: it needs {:.0f} mm",
                                 height * pixel, style.font_points, std::ceil(canvas.min_height() * pixel)));
  }
  canvas.set_height(height);
  return {canvas.record(), {style.width, style.height.value_or(height * pixel)}, style.dpi, title};
}

void check_dots(QSize dots) {
  constexpr double kMaxDots = 100e6;
  constexpr int kMaxSide = 32'000;  // Qt paints no further
  if (1.0 * dots.width() * dots.height() > kMaxDots || std::max(dots.width(), dots.height()) > kMaxSide) {
    throw InputError(fmt::format("an image of {} by {} pixels is too large: use a lower DPI, or PDF or SVG",
                                 dots.width(), dots.height()));
  }
}

QImage image_of_page(const Page& page, QSize dots) {
  check_dots(dots);
  QImage image(dots, QImage::Format_RGB32);
  if (image.isNull()) throw InputError("there is not enough memory for the image");
  image.fill(qt_colour(themed(colour::kPaper, page.drawing.theme)));
  {
    QPainter painter(&image);
    const double density = 1.0 * dots.width() / page.drawing.size.width();
    painter.scale(density, density);
    paint_drawing(painter, page.drawing, density, 0);
  }
  const int dots_per_metre = qRound(page.dpi * 1000 / kMillimetresPerInch);
  image.setDotsPerMeterX(dots_per_metre);
  image.setDotsPerMeterY(dots_per_metre);
  return image;
}

bool names_csv(const std::filesystem::path& path) { return lower_case(path.extension().string()) == ".csv"; }

ImageFormat image_format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".png") return ImageFormat::png;
  if (extension == ".pdf") return ImageFormat::pdf;
  if (extension == ".svg") return ImageFormat::svg;
  throw InputError(
      fmt::format("cannot export to {}: the name must end in .png, .pdf, .svg or .csv", path.string()));
}

std::string encode_page(const Page& page, ImageFormat format, size_t max_vectors) {
  QBuffer file;
  file.open(QIODevice::WriteOnly);
  switch (format) {
    case ImageFormat::png: image_of_page(page, page.dots()).save(&file, "PNG"); break;
    case ImageFormat::pdf: write_pdf(page, max_vectors, file); break;
    case ImageFormat::svg: write_svg(page, max_vectors, file); break;
  }
  return (format == ImageFormat::svg ? tidied_svg(file.data()) : file.data()).toStdString();
}

}  // namespace warpglass::views
