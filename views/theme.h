#pragma once

#include <QGuiApplication>
#include <QPalette>

#include "views/palette.h"

namespace warpglass::views {

/// The application's palette decides, so a widget hears of a change as QEvent::PaletteChange.
inline Theme screen_theme() {
  return QGuiApplication::palette().window().color().lightness() < 128 ? Theme::dark : Theme::light;
}

inline QColor on_screen(Colour value) { return QColor::fromRgb(themed(value, screen_theme())); }

}  // namespace warpglass::views
