#include "core/predict/stored_report.h"

#include <algorithm>

#include "core/compile/cache.h"
#include "core/compile/source_texts.h"
#include "core/report/excerpt.h"
#include "core/report/redaction.h"

namespace warpglass {
namespace fs = std::filesystem;
namespace {

std::string source_paths_key(const fs::path& file) { return "source paths " + file.filename().string(); }

/// The latest first.
compile::CacheEntry known_source_paths(const fs::path& file) {
  return compile::find_cached(source_paths_key(file)).value_or(compile::CacheEntry());
}

void remember_source_path(const fs::path& file) {
  constexpr size_t kMaxNamesakes = 32;
  std::error_code error;
  const std::string path = fs::absolute(file, error);
  compile::CacheEntry paths = known_source_paths(file);
  if (error || (!paths.empty() && paths.front() == path)) return;
  std::erase(paths, path);
  paths.insert(paths.begin(), path);
  paths.resize(std::min(paths.size(), kMaxNamesakes));
  compile::store_cached(source_paths_key(file), paths);
}

}  // namespace

void prepare_to_store(report::Report& report, StoredSource source) {
  if (report.listing && source == StoredSource::device_code) {
    for (const report::ListedFile& file : report.listing->files) {
      if (!file.excerpt) remember_source_path(file.file);
    }
    report::remove_host_code(report);
  }
  report::remove_absolute_paths(report);
}

std::optional<std::string> find_whole_source(const report::ListedFile& excerpt,
                                             const fs::path& report_folder) {
  if (excerpt.text.empty()) return std::nullopt;  // any file would match
  std::error_code error;
  std::vector<fs::path> candidates;
  for (fs::path folder = fs::absolute(report_folder / "", error).parent_path(); folder.has_relative_path();
       folder = folder.parent_path())
    candidates.push_back(folder / excerpt.file);
  candidates.emplace_back(excerpt.file);
  std::ranges::copy(known_source_paths(excerpt.file), std::back_inserter(candidates));
  for (const fs::path& candidate : candidates) {
    std::optional<std::string> text = compile::read_if_source(candidate);
    if (text && report::is_excerpt_of(excerpt.text, *text)) return text;
  }
  return std::nullopt;
}

}  // namespace warpglass
