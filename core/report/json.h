#pragma once

#include <filesystem>
#include <string>

#include "core/report/report.h"

namespace warpglass::report {

/// As it stands: see redaction.h for what to take out first.
std::string to_json(const Report& report);

/// Throws InputError, naming the path, for a file that is damaged, is no report, or is of a later format.
/// Tables of a report that was read have the sizes that its other members imply.
Report read_report(const std::filesystem::path& path);

}  // namespace warpglass::report
