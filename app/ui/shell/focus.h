#pragma once

class QWidget;

namespace warpglass::ui {

class Workbench;

/// Unlike isVisible(), it is false for a pane behind another's tab, which Qt only moves off the screen.
bool is_on_screen(const QWidget& widget);

/// Keeps the keyboard focus out of panes that are covered.
void add_focus_guard(Workbench& bench);

}  // namespace warpglass::ui
