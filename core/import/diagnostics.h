#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/import/printout.h"

namespace warpglass::ncu {

/// The first few errors and warnings that ncu itself printed.
std::vector<std::string> ncu_diagnostics(const Printout& printout);

/// Why a file has no counters, and what to do.
std::string why_no_counters(const Printout& printout);

/// Whether ncu flushed the caches, if the text has its warning about that or a command line that says so.
std::optional<bool> cache_control_in(std::string_view text);

}  // namespace warpglass::ncu
