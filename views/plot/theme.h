#pragma once

#include <QGuiApplication>
#include <QPalette>

#include "views/figures/palette.h"

namespace warpglass::views {

/// Derived from the application's palette, so widgets see a change as QEvent::PaletteChange.
inline Theme screen_theme() {
  return QGuiApplication::palette().window().color().lightness() < 128 ? Theme::dark : Theme::light;
}

inline QColor on_screen(Colour value) { return QColor::fromRgb(themed(value, screen_theme())); }

inline QColor mixed_on_screen(Colour base, Colour hue, double share) {
  const Theme theme = screen_theme();
  return QColor::fromRgb(blend(themed(base, theme), themed(hue, theme), share));
}

/// A hue mixed with the theme's paper, for a background.
inline QColor wash_of(Colour hue, double share) {
  return mixed_on_screen(colour::kPaper, hue, screen_theme() == Theme::dark ? 0.8 * share : share);
}

/// A hue mixed with the theme's ink, for text.
inline QColor tint_of(Colour hue) { return mixed_on_screen(colour::kInk, hue, 0.72); }

}  // namespace warpglass::views
