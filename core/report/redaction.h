#pragma once

#include "core/report/report.h"

// A report in memory has whole source files and their real paths, for the editor. One that is written out
// gets passed on, so it goes through these first. Applying either again changes nothing.
namespace warpglass::report {

/// Cuts the listing's files, and the text of each line, down to the device code of the listed functions.
void remove_host_code(Report& report);

/// Shortens the paths in every `file` and every message: see ShortPaths.
void remove_absolute_paths(Report& report);

}  // namespace warpglass::report
