#pragma once

namespace warpglass::ui {

enum class ThemeChoice { system, light, dark };

/// Sets the application's palette, which the views follow, and its style sheet.
void apply_theme(ThemeChoice choice);

/// The choice that is kept in the settings.
ThemeChoice saved_theme();
void save_theme(ThemeChoice choice);

}  // namespace warpglass::ui
