#pragma once

#include <filesystem>
#include <string>

#include "core/report/report.h"

namespace warpglass::report {

/// Writes everything: see redaction.h for what to remove first.
std::string to_json(const Report& report);

/// Throws InputError, naming the path, for a file that is damaged, is not a report, or is of a later format.
/// Tables of a report that was read have the sizes that its other members imply.
Report read_report(const std::filesystem::path& path);

}  // namespace warpglass::report
