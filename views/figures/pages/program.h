#pragma once

#include <string>

#include "core/report/report.h"

namespace warpglass::views {

/// "Exited with status 0", as plain text.
std::string ending_text(const report::Program& program);

/// Counts from 1, except in a program, whose launches keep their own numbers.
uint64_t launch_number(const report::Report& report, size_t kernel);

/// "Launch 3: scale", as plain text.
std::string launch_label(const report::Report& report, size_t kernel);

}  // namespace warpglass::views
