#include <fmt/core.h>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"

namespace warpglass::report::document {

void add_notes(Document& document, const Report& report) {
  for (const std::string& note : report.notes) append(document, notice(Accent::grey, "Note", note));
}

void add_warnings(Document& document, const Context& context) {
  if (const auto& sampling = context.kernel.sampling) {
    std::string errors = "± marks an estimated error.";
    if (const auto error = value_of(sampling->errors, counter::kDramRead))
      errors += fmt::format(" DRAM reads are ± {}.", readable_bytes(*error));
    if (!context.is_page()) errors += " --exact models all of the work.";
    append(document, notice(Accent::sky, "Sampled", sampling->method + faint('\n' + errors)));
  }
  for (const std::string& warning : context.kernel.warnings)
    append(document, notice(Accent::purple, "Warning", warning));
  // The notes belong to the whole report, so a terminal shows them once.
  const bool is_first = !context.report.program && &context.kernel == context.report.kernels.data();
  if (context.is_page() || is_first) add_notes(document, context.report);
}

}  // namespace warpglass::report::document
