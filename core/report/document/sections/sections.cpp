#include <algorithm>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"

namespace warpglass::report::document {

Heading heading_for(const Kernel& kernel, std::string_view key, std::string title) {
  if (kernel.measurement && std::ranges::count(kernel.measurement->modelled, key) > 0)
    title += ", modelled from measured addresses";
  return {std::move(title)};
}

Text location_text(const Kernel& kernel, const std::string& file, uint32_t line, Link::Target target,
                   std::optional<size_t> index) {
  if (file.empty()) return {};
  const Text text = readable_location(file, line);
  const auto found = find_line(kernel, file, line);
  return found ? linked(text, {target, index.value_or(*found)}) : text;
}

Text source_after(const char* lead, const Context& context, const std::string& file, uint32_t line) {
  const auto found = context.is_page() ? find_line(context.kernel, file, line) : std::nullopt;
  if (!found || context.kernel.lines[*found].text.empty()) return {};
  return lead + code(source_text(context.kernel.lines[*found]));
}

}  // namespace warpglass::report::document
