#include "core/predict/source_lines.h"

#include <algorithm>

#include "core/compile/source_texts.h"

namespace warpglass {

SourceLines::SourceLines(const compile::Source& source) : files_(source.texts) {
  files_[source.module.files.front()] = source.ptx_text;
}

void SourceLines::quote(report::Kernel& kernel) {
  for (report::Line& line : kernel.lines) line.text = text_of(line.file, line.line);
  if (!kernel.call_sites) return;
  for (report::CallSite& call : *kernel.call_sites) call.text = text_of(call.file, call.line);
}

std::string SourceLines::text_of(const std::string& file, uint32_t line) {
  constexpr size_t kLongestLine = 240;
  if (!files_.contains(file)) files_[file] = compile::read_if_source(file).value_or("");
  std::string_view rest = files_[file];
  for (; line > 1; --line) {
    const size_t end = rest.find('\n');
    if (end == std::string_view::npos) return {};
    rest.remove_prefix(end + 1);
  }
  return std::string(rest.substr(0, std::min(rest.find_first_of("\r\n"), kLongestLine)));
}

}  // namespace warpglass
