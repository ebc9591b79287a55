#pragma once

#include <QColor>
#include <QString>
#include <string_view>

#include "views/figures/pages/html.h"
#include "views/figures/palette.h"

namespace warpglass::views {

/// UTF-8 as a QString, with the control characters that SVG cannot hold replaced.
inline QString qt_text(std::string_view text) {
  QString result = QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
  for (QChar& letter : result) {
    const bool is_control = letter.unicode() < 0x20 && letter != u'\n' && letter != u'\t';
    if (is_control || letter.unicode() >= 0xfffe) letter = QChar::ReplacementCharacter;
  }
  return result;
}

/// A tooltip that shows exactly this text. Qt would guess for itself whether it was markup.
inline QString plain_tooltip(std::string_view text) {
  if (text.empty()) return {};
  return qt_text(html::tooltip(text));
}

inline QColor qt_colour(Colour value) { return QColor::fromRgb(value); }

}  // namespace warpglass::views
