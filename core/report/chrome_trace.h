#pragma once

#include <span>
#include <string>

#include "core/report/report.h"

namespace warpglass::report {

/// The launches' holds and waits in the Trace Event format, which Perfetto opens. Each launch is a process
/// whose time starts at zero, and an arrow leads from each release or write to the wait that it ended.
std::string chrome_trace(std::span<const Kernel> kernels);

}  // namespace warpglass::report
