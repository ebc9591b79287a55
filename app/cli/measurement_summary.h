#pragma once

#include <string>

#include "core/report/report.h"

namespace warpglass::cli {

/// The kernel's time, how steady its counters were, and what of it is modelled; empty unless it was measured.
std::string measurement_summary(const report::Kernel& kernel);

}  // namespace warpglass::cli
