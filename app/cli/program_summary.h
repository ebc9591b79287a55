#pragma once

#include <string>

#include "core/report/report.h"

namespace warpglass::cli {

/// A whole program's report: one launch of each of its costliest kernels in full, then all kernels in a
/// table.
std::string program_summary(const report::Report& report);

/// "the program exited with status 3"
std::string ending_of(const report::Program& program);

}  // namespace warpglass::cli
