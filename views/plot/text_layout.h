#pragma once

#include <QFont>
#include <QRect>
#include <QStringList>

#include "views/figures/figure.h"
#include "views/plot/medium.h"

class QPainter;

// A figure's text, which must wrap where QCustomPlot's would not.
namespace warpglass::views {

inline constexpr int kTickPixels = 11;  ///< The size of tick labels, which an export's font size sets.

/// Sized in pixels, so that text takes the same space on a screen and on a page.
QFont figure_font(int pixels, bool bold = false);

/// The width of the longest line.
int text_width(const QString& text, const QFont& font);

/// Wraps `text` to that width. A paragraph much longer than `max_lines` is elided in the middle.
QStringList wrapped(const QString& text, const QFont& font, int width, int max_lines = 40);

// Each of these lays its text out across `area`, paints it if there is a painter, and returns its height.

int flow_lines(QPainter* painter, const QStringList& lines, const QFont& font, QColor ink, const QRect& area);
int flow_legend(QPainter* painter, const std::vector<LegendEntry>& legend, const QRect& area,
                const Medium& medium);

/// Lays out one remark. The leads of all remarks share a column if there is space for it.
int flow_remark(QPainter* painter, const std::vector<Remark>& remarks, size_t index, const QRect& area,
                const Medium& medium);

}  // namespace warpglass::views
