#include "app/ui/shell/theme.h"

#include <fmt/core.h>

#include <QApplication>
#include <QSettings>
#include <QToolTip>
#include <algorithm>

#include "views/plot/qt_text.h"
#include "views/plot/theme.h"

namespace warpglass::ui {
namespace {

constexpr auto kThemeKey = "window/theme";
constexpr std::array kThemeNames = {"system", "light", "dark"};

constexpr auto kStyleSheet = R"(
  QLabel#title {{ font-size: 15px; font-weight: 600; padding-bottom: 2px; }}
  QLabel#headline {{ font-size: 24px; font-weight: 600; }}
  QLabel#section {{ font-weight: 600; padding-top: 10px; }}
  QLabel#title, QLabel#section {{ qproperty-indent: 0; }}
  QLabel#hint {{ color: {faint}; }}
  QLabel#problem, QLabel[failed="true"] {{ color: {alarm_ink}; }}
  QLineEdit {{ border: 1px solid {outline}; border-radius: 3px; padding: 2px; }}
  QLineEdit:focus {{ border-color: {accent}; }}
  QLineEdit:disabled {{ border-color: {rule}; background: {panel}; }}
  QLineEdit[invalid="true"] {{ border-color: {alarm}; background: {alarm_wash}; }}

  QSplitter::handle, QMainWindow::separator {{ background: {rule}; width: 1px; height: 1px; }}
  QDockWidget::title {{ background: {panel}; padding: 7px 10px; border-bottom: 1px solid {rule}; }}
  QStatusBar {{ border-top: 1px solid {rule}; color: {faint}; }}
  QStatusBar::item {{ border: none; }}
  QMenuBar {{ border-bottom: 1px solid {rule}; }}
  QTabBar {{ qproperty-drawBase: 0; }}
  QTabBar::tab {{ padding: 8px 7px; color: {faint}; border: none; border-bottom: 2px solid transparent; }}
  QTabBar::tab:hover {{ color: {ink}; }}
  QTabBar::tab:selected {{ color: {ink}; background: {paper}; border-bottom-color: {accent}; }}
  QTabBar::tab:selected:focus {{ background: {accent_wash}; }}
  QTabBar#view_groups::tab {{ padding: 8px 11px; }}
  QTabBar#pages::tab, QTabBar#group_views::tab {{ padding: 5px 2px; margin: 2px 0 0 14px; }}
  QTabBar#group_views[active="false"]::tab:selected {{ border-bottom-color: {outline}; }}
  QFrame#side_header {{ background: {paper}; border-bottom: 1px solid {panel}; }}
  QSplitter#view_sides::handle {{ width: 3px; height: 3px; }}
  QHeaderView {{ background: {paper}; }}
  QHeaderView::section {{ background: {paper}; color: {faint}; padding: 4px 5px; border: none;
                          border-bottom: 1px solid {rule}; }}
  QTableView::item {{ padding: 0 4px; }}
  QProgressBar {{ border: none; background: {rule}; }}
  QProgressBar::chunk {{ background: {accent}; }}

  QPushButton[primary="true"] {{ background: {accent}; color: {paper}; font-weight: 600; padding: 7px 20px;
                                 border: 1px solid {accent}; border-radius: 4px; }}
  QPushButton[primary="true"]:hover, QPushButton[primary="true"]:focus {{ background: {pressed}; }}
  QPushButton[primary="true"]:disabled {{ background: {rule}; border-color: {rule}; color: {faint}; }}
  QPushButton#measure {{ padding: 7px; }}
  QPushButton#measure, QPushButton[card="true"] {{ border: 1px solid {rule}; border-radius: 4px;
                                                   background: {paper}; outline: none; }}
  QPushButton[card="true"]:flat {{ border-color: transparent; background: transparent; }}
  QPushButton#measure:hover, QPushButton#measure:focus, QPushButton[card="true"]:hover,
  QPushButton[card="true"]:focus {{ border-color: {accent}; background: {accent_wash}; }}
  QLabel#card_title {{ font-weight: 600; color: {accent}; }}

  QFrame#banner {{ background: {alarm_wash}; border-left: 4px solid {alarm}; }}
  QLabel#estimate {{ background: {caution_wash}; border-left: 4px solid {caution}; padding: 5px 4px; }}
  QFrame#comparison_bar, QFrame#program_bar, QFrame#selection_bar {{ border-bottom: 1px solid {rule}; }}
  QLabel#relations {{ border-top: 1px solid {rule}; padding: 5px 8px; }}
  QFrame#welcome_side {{ background: {panel}; border-right: 1px solid {rule}; }}
  QPlainTextEdit#program_output {{ font-family: monospace; }}
  QPlainTextEdit#error {{ background: transparent; border: none; font-family: monospace; }}
)";

/// The colours of the window's own parts.
struct Shades {
  views::Theme theme;
  views::Colour paper = views::themed(views::colour::kPaper, theme);
  views::Colour panel = views::themed(views::colour::kPanel, theme);
  views::Colour rule = views::themed(views::colour::kRule, theme);
  views::Colour neutral = views::themed(views::colour::kNeutral, theme);
  views::Colour faint = views::themed(views::colour::kFaintInk, theme);
  views::Colour ink = views::themed(views::colour::kInk, theme);
  views::Colour accent = views::themed(views::colour::kBlue, theme);
  views::Colour alarm = views::themed(views::colour::kVermilion, theme);
  views::Colour caution = views::themed(views::colour::kOrange, theme);
};

QPalette palette_of(const Shades& shades) {
  using views::blend;
  using views::qt_colour;
  const bool is_dark = shades.theme == views::Theme::dark;
  QPalette palette(qt_colour(is_dark ? blend(shades.panel, shades.rule, 0.5) : shades.panel),
                   qt_colour(shades.panel));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                          QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, qt_colour(shades.ink));
    palette.setColor(QPalette::Disabled, role, qt_colour(shades.neutral));
  }
  palette.setColor(QPalette::Base, qt_colour(shades.paper));
  palette.setColor(QPalette::ToolTipBase, qt_colour(shades.paper));
  palette.setColor(QPalette::AlternateBase, qt_colour(blend(shades.paper, shades.panel, 0.7)));
  palette.setColor(QPalette::Highlight, qt_colour(blend(shades.paper, views::colour::kSky, 0.4)));
  palette.setColor(QPalette::PlaceholderText, qt_colour(blend(shades.faint, shades.paper, 0.3)));
  palette.setColor(QPalette::Link, qt_colour(shades.accent));
  palette.setColor(QPalette::LinkVisited, qt_colour(shades.accent));
  return palette;
}

QString style_sheet_of(const Shades& shades) {
  using views::blend;
  using views::css;
  return views::qt_text(fmt::format(
      kStyleSheet, fmt::arg("paper", css(shades.paper)), fmt::arg("panel", css(shades.panel)),
      fmt::arg("rule", css(shades.rule)), fmt::arg("faint", css(shades.faint)),
      fmt::arg("ink", css(shades.ink)), fmt::arg("accent", css(shades.accent)),
      fmt::arg("accent_wash", css(blend(shades.paper, shades.accent, 0.08))),
      fmt::arg("outline", css(blend(shades.rule, shades.neutral, 0.6))),
      fmt::arg("pressed", css(blend(shades.accent, shades.ink, 0.3))),
      fmt::arg("caution", css(shades.caution)),
      fmt::arg("caution_wash", css(blend(shades.paper, shades.caution, 0.15))),
      fmt::arg("alarm", css(shades.alarm)), fmt::arg("alarm_ink", css(blend(shades.alarm, shades.ink, 0.25))),
      fmt::arg("alarm_wash", css(blend(shades.paper, shades.alarm, 0.12)))));
}

}  // namespace

void apply_theme(ThemeChoice choice) {
  // Under a style sheet, widgets would keep the palette that they have.
  qApp->setStyleSheet({});
  views::Theme theme = choice == ThemeChoice::dark ? views::Theme::dark : views::Theme::light;
  if (choice == ThemeChoice::system) {
    QApplication::setPalette(QPalette());  // restores the desktop's palette
    theme = views::screen_theme();
  }
  const Shades shades{theme};
  QApplication::setPalette(palette_of(shades));
  QToolTip::setPalette(QApplication::palette());
  qApp->setStyleSheet(style_sheet_of(shades));
}

ThemeChoice saved_theme() {
  const auto found = std::ranges::find(kThemeNames, QSettings().value(kThemeKey).toString().toStdString(),
                                       [](const char* name) { return std::string(name); });
  return found == kThemeNames.end() ? ThemeChoice::system
                                    : static_cast<ThemeChoice>(found - kThemeNames.begin());
}

void save_theme(ThemeChoice choice) {
  QSettings().setValue(kThemeKey, kThemeNames[static_cast<size_t>(choice)]);
}

}  // namespace warpglass::ui
