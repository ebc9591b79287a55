#pragma once

#include <filesystem>
#include <optional>

#include "app/ui/shell/workbench.h"
#include "core/import/import.h"
#include "core/launch/missing_contents.h"
#include "views/figures/figure.h"

// The window's features, one file each. Each `add_` puts its entries in a menu and its controls in the form.
namespace warpglass::ui {

// open_actions.cpp
/// Opens a source, a launch file, a report or ncu output, and then calls `then` if it is given.
void open_file(Workbench& bench, const std::filesystem::path& path, std::optional<ncu::Decimal> decimal = {},
               const std::function<void()>& then = {});
/// Makes this the open file in the title and in the list of recent files.
void name_open_file(Workbench& bench, const std::filesystem::path& path);
/// Also adds the welcome page.
void add_open_actions(Workbench& bench, QMenu& menu);

// export_actions.cpp
/// The figure is displayed in `parent`, and must not refer to a report.
void ask_to_export(Workbench& bench, QWidget& parent, const views::Figure& figure);
void add_export_actions(Workbench& bench, QMenu& menu);

// predict_actions.cpp
/// Starts a job that makes the result from the current source. Its error is passed to the source pane.
void start_predicting_job(Workbench& bench, Activity activity, Errors errors, Task task);
/// Compiles the form's source and lists its kernels in the form.
void outline_source(Workbench& bench, std::function<void()> then = {}, Errors errors = Errors::in_banner);
/// Predicts the form's launches, or reruns the program if its launches are being shown.
void predict(Workbench& bench, Errors errors = Errors::in_banner);
/// Predicts the result again if the measurement beside it has other clocks or another cache state.
void predict_as_measured(Workbench& bench);
void add_predict_actions(Workbench& bench, QMenu& menu);

// missing_contents.cpp
/// Shows the error with a button for each remedy.
void ask_for_contents(Workbench& bench, const launch::MissingContents& error, bool has_main);

// stored_form.cpp
/// A source without a launch file has its form stored in the settings.
void remember_form(const Workbench& bench);
void recall_form(Workbench& bench);

// compare_actions.cpp
/// Compares the result with a report, a launch file's prediction or ncu output.
void open_comparison(Workbench& bench, const std::filesystem::path& path,
                     std::optional<ncu::Decimal> decimal = {});
/// Reads a report or ncu output in a job, and asks for the decimal mark if it is ambiguous.
void read_report(Workbench& bench, JobSlot slot, const std::filesystem::path& path,
                 std::optional<ncu::Decimal> decimal, const std::function<void(SharedReport)>& use);
void add_compare_actions(Workbench& bench, QMenu& menu);

// edit_menu.cpp
/// Also adds the source pane, and puts its options in `options`.
void add_edit_menu(Workbench& bench, QMenu& edit, QMenu& options);

// navigation_actions.cpp
void add_navigation_actions(Workbench& bench, QMenu& view);

// measure_actions.cpp
void add_measure_actions(Workbench& bench, QMenu& menu);

// what_if_actions.cpp
void add_what_if_actions(Workbench& bench, QMenu& menu);

// sweep_actions.cpp
void add_sweep_actions(Workbench& bench, QMenu& menu);

// program_actions.cpp
void add_program_actions(Workbench& bench, QMenu& menu);

// launch_file_actions.cpp
void add_launch_file_actions(Workbench& bench, QMenu& menu);

// replays.cpp
/// Replays the shown launch whenever the selection or a view needs more than its report holds.
void add_replays(Workbench& bench);

// playback_export.cpp
void add_playback_export(Workbench& bench, QMenu& menu);

// file_drop.cpp
void add_file_drop(Workbench& bench);

// theme_menu.cpp
void add_theme_menu(Workbench& bench, QMenu& view);

// helping.cpp
void add_help(Workbench& bench, QMenu& menu);

// device_actions.cpp
void add_device_actions(Workbench& bench, QMenu& menu);

}  // namespace warpglass::ui
