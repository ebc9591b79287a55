#pragma once

#include <filesystem>
#include <optional>

#include "app/ui/shell/workbench.h"
#include "core/import/import.h"
#include "core/launch/missing_contents.h"
#include "views/figures/figure.h"

// The window's features, one file each. Each `add_` puts its entries in a menu and its controls in the form.
namespace warpglass::ui {

// opening.cpp
/// Opens a source, a launch file, a report or a file of ncu's, and then calls `then` if it is given.
void open_file(Workbench& bench, const std::filesystem::path& path, std::optional<ncu::Decimal> decimal = {},
               const std::function<void()>& then = {});
/// Puts the file in the title and among the recent ones.
void name_open_file(Workbench& bench, const std::filesystem::path& path);
/// Also the welcome page.
void add_opening(Workbench& bench, QMenu& menu);

// saving.cpp
/// The figure is on show in `parent`, and refers to no report.
void ask_to_export(Workbench& bench, QWidget& parent, const views::Figure& figure);
void add_saving(Workbench& bench, QMenu& menu);

// predicting.cpp
/// Starts a job that makes the result from the source as it is now, and whose error the source pane hears of.
void start_predicting_job(Workbench& bench, Activity activity, Errors errors, Task task);
/// Compiles the form's source and lists its kernels in the form.
void outline_source(Workbench& bench, std::function<void()> then = {}, Errors errors = Errors::in_banner);
/// Predicts the form's launches, or runs the program again if its launches are those on show.
void predict(Workbench& bench, Errors errors = Errors::in_banner);
void add_predicting(Workbench& bench, QMenu& menu);

// missing_contents.cpp
/// Shows the error with a button for each remedy.
void ask_for_contents(Workbench& bench, const launch::MissingContents& error, bool has_main);

// form_memory.cpp
/// A bare source has no file for its form, so what was typed there is kept with the settings.
void remember_form(const Workbench& bench);
void recall_form(Workbench& bench);

// comparing.cpp
/// Lays a report, a launch file's prediction or a file of ncu's beside the result.
void open_beside(Workbench& bench, const std::filesystem::path& path,
                 std::optional<ncu::Decimal> decimal = {});
/// Reads a report or a file of ncu's in a job, and asks about a number that is ambiguous.
void read_report(Workbench& bench, Lane lane, const std::filesystem::path& path,
                 std::optional<ncu::Decimal> decimal, const std::function<void(SharedReport)>& use);
void add_comparing(Workbench& bench, QMenu& menu);

// editing.cpp
/// The pane of source and PTX.
void add_editing(Workbench& bench, QMenu& edit);

// navigating.cpp
void add_navigating(Workbench& bench, QMenu& view);

// measuring.cpp
void add_measuring(Workbench& bench, QMenu& menu);

// what_ifs.cpp
void add_what_ifs(Workbench& bench, QMenu& menu);

// sweeping.cpp
void add_sweeping(Workbench& bench, QMenu& menu);

// running.cpp
void add_running(Workbench& bench, QMenu& menu);

// launch_saving.cpp
void add_launch_saving(Workbench& bench, QMenu& menu);

// dropping.cpp
void add_dropping(Workbench& bench);

// theming.cpp
void add_theming(Workbench& bench, QMenu& view);

// helping.cpp
void add_help(Workbench& bench, QMenu& menu);

// device_editing.cpp
void add_device_editing(Workbench& bench, QMenu& menu);

}  // namespace warpglass::ui
