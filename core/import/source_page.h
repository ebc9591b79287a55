#pragma once

#include <stop_token>
#include <string_view>

#include "core/report/report.h"

// What `ncu --page source --print-source cuda,sass --csv` prints: counts and stall samples by source line.
namespace warpglass::ncu {

/// Where that page begins in the text; its size if there is none.
size_t source_page_start(std::string_view text);

/// Gives the page's lines to the report's launches of the same name, in order. Samples become warp cycles,
/// scaled to the launch's total. Throws Cancelled.
void add_source_lines(std::string_view page, report::Report& report, const std::stop_token& stop);

}  // namespace warpglass::ncu
