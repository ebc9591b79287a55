#include "views/plot/drawing.h"

#include <QPainter>
#include <QPicture>

#include "views/plot/panel_painter.h"

namespace warpglass::views {
namespace {

void replay(QPainter& painter, const QByteArray& recording) {
  QPicture picture;
  picture.setData(recording.data(), static_cast<uint>(recording.size()));
  painter.save();
  // A picture scales itself to the device's resolution, which the painter has allowed for already.
  painter.scale(1.0 * picture.logicalDpiX() / painter.device()->logicalDpiX(),
                1.0 * picture.logicalDpiY() / painter.device()->logicalDpiY());
  picture.play(&painter);
  painter.restore();
}

}  // namespace

void paint_drawing(QPainter& painter, const Drawing& drawing, double density, size_t max_vectors) {
  const Medium medium{drawing.theme, density, max_vectors};
  painter.setRenderHint(QPainter::LosslessImageRendering);  // otherwise a PDF holds bitmaps as JPEG
  painter.fillRect(QRect({}, drawing.size), medium.paint(colour::kPaper));
  for (const auto& [panel, area, grid] : drawing.parts) paint_panel(painter, panel, area, grid, medium);
  replay(painter, drawing.frame);
}

}  // namespace warpglass::views
