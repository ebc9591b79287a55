#include "core/report/redaction.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/base/short_paths.h"
#include "core/report/excerpt.h"
#include "core/report/fields.h"

namespace warpglass::report {
namespace {

/// Follows the lists of fields, so that no member that is added later escapes.
template <typename T>
void for_each_string(T& value, std::string_view key, const auto& visit) {
  if constexpr (std::is_same_v<T, std::string>) {
    visit(key, value);
  } else if constexpr (requires { value.has_value(); }) {
    if (value) for_each_string(*value, key, visit);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (auto& [name, item] : value) for_each_string(item, key, visit);
  } else if constexpr (std::ranges::range<T>) {
    for (auto& item : value) for_each_string(item, key, visit);
  } else if constexpr (std::is_class_v<T>) {
    for_each_field<T>([&](const char* name, auto member) { for_each_string(value.*member, name, visit); });
  }
}

}  // namespace

void remove_host_code(Report& report) {
  if (!report.listing) return;
  std::map<std::string_view, std::set<uint32_t>> executed;
  std::map<std::string_view, std::multimap<uint32_t, std::string*>> quotes;
  for (const ListedFunction& function : report.listing->functions) {
    for (const PtxRun& run : function.runs) executed[run.file].insert(run.line);
  }
  const auto note = [&](auto& line) {
    executed[line.file].insert(line.line);
    quotes[line.file].emplace(line.line, &line.text);
  };
  for (Kernel& kernel : report.kernels) {
    std::ranges::for_each(kernel.lines, note);
    if (kernel.call_sites) std::ranges::for_each(*kernel.call_sites, note);
  }
  for (ListedFile& file : report.listing->files) {
    if (std::exchange(file.excerpt, true)) continue;
    file.text = device_excerpt(file.text, executed[file.file]);
    std::map<uint32_t, std::string_view> kept;
    for (const auto& [line, text] : excerpt_rows(file.text)) kept[line] = text;
    for (const auto& [line, text] : quotes[file.file]) *text = kept[line].substr(0, text->size());
  }
}

void remove_absolute_paths(Report& report) {
  std::set<std::string> files;
  for_each_string(report, {}, [&](std::string_view key, const std::string& text) {
    if (key == "file") files.insert(text);
  });
  const ShortPaths paths(files);
  for_each_string(report, {}, [&](std::string_view key, std::string& text) {
    if (key == "file") {
      text = paths.name_of(text);
    } else {
      text = key == "text" || key == "output" ? paths.in_user_text(text) : paths.in_message(text);
    }
  });
}

}  // namespace warpglass::report
