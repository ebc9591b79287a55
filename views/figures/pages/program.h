#pragma once

#include <string>

#include "core/report/report.h"

namespace warpglass::views {

/// "Exited with status 0", as plain text.
std::string ending_text(const report::Program& program);

/// From 1, but a program's launches have the numbers that its filters count.
uint64_t launch_number(const report::Report& report, size_t kernel);

/// "Launch 3: scale", as plain text.
std::string launch_label(const report::Report& report, size_t kernel);

/// How a whole program ended, what it was refused and the totals of its kernels, as rich text.
std::string program_part(const report::Report& report);

}  // namespace warpglass::views
