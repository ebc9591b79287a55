#include "core/base/text.h"
#include "core/report/document/sections/sections.h"

namespace warpglass::report::document {

void add_output(Document& document, const Context& context) {
  const bool is_printed = context.report.program && !context.is_page();  // by the program itself
  if (context.kernel.output.empty() || is_printed) return;
  const size_t max_lines = context.is_page() ? SIZE_MAX : 40;
  const size_t max_bytes = context.is_page() ? 8192 : SIZE_MAX;
  Verbatim shown;
  Omitted omitted{.noun = "line"};
  std::string_view rest = context.kernel.output;
  for (size_t count = 0; !rest.empty(); ++count) {
    const std::string_view line = take_line(rest);
    if (count < max_lines && shown.text.size() < max_bytes) {
      shown.text.append(clipped(line, max_bytes)).push_back('\n');
    } else {
      ++omitted.count;
    }
  }
  append(document, Heading{"Kernel output"}, std::move(shown), std::move(omitted));
}

}  // namespace warpglass::report::document
