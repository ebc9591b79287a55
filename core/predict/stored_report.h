#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/report/report.h"

// A stored report has neither host code nor absolute paths. On the machine that made it, the rest is on disk.
namespace warpglass {

enum class StoredSource { device_code, whole_files };

/// Makes a report fit to be written out. Where its source files are is noted in the user's cache.
void prepare_to_store(report::Report& report, StoredSource source = StoredSource::device_code);

/// The whole text of the file that an excerpt was cut from, if it still has those lines. It is looked for
/// from the working directory, from the report's folder and those above it, and where the cache has seen it.
std::optional<std::string> find_whole_source(const report::ListedFile& excerpt,
                                             const std::filesystem::path& report_folder);

}  // namespace warpglass
