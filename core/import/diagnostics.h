#pragma once

#include <string>
#include <vector>

#include "core/import/printout.h"

namespace warpglass::ncu {

/// The first few errors and warnings that ncu itself printed.
std::vector<std::string> ncu_diagnostics(const Printout& printout);

/// Why a file has no counters, and what to do.
std::string why_no_counters(const Printout& printout);

}  // namespace warpglass::ncu
