#pragma once

#include <optional>
#include <string>

#include "views/figures/compare/counterpart.h"

// The summary's parts about traffic, as rich text.
namespace warpglass::views {

/// A heading that says so if that key of a measured kernel holds the model's answer.
std::string heading_for(const report::Kernel& kernel, std::string_view key, std::string title);

/// Requests, and the bytes that pass L1, L2 and DRAM.
std::string traffic_part(const Subject& subject, const std::optional<Counterpart>& counterpart);

std::string misses_part(const report::Kernel& kernel, const std::optional<Counterpart>& counterpart);

/// A table of the chief totals on both sides, and their changes.
std::string headline_changes(const report::Kernel& kernel, const Counterpart& counterpart);

}  // namespace warpglass::views
