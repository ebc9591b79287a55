#pragma once

class QWidget;

namespace warpglass::ui {

class Workbench;

/// False too for a pane behind another's tab, which Qt only moves off the screen and still calls visible.
bool is_in_sight(const QWidget& widget);

/// Keeps the keyboard out of panes that are not in sight.
void add_focus_guard(Workbench& bench);

}  // namespace warpglass::ui
