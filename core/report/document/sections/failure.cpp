#include <fmt/core.h>

#include <algorithm>

#include "core/report/document/lock_text.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"

namespace warpglass::report::document {
namespace {

Table wait_chain(const Context& context, const Hang& hang) {
  Table table("><");
  for (const Wait& wait : first_of(hang.waits, context.is_page() ? 64 : 12)) {
    const size_t index = table.rows.size();
    const Text location = location_text(context.kernel, wait.file, wait.line, Link::Target::wait, index);
    table.add({fmt::format("{}.", index + 1), location + (location.empty() ? "" : ": ") +
                                                  wait_text(context.kernel, wait) +
                                                  source_after("\n", context, wait.file, wait.line)});
  }
  return table.out_of(hang.waits.size(), "wait");
}

void add_hang(Notice& failure, const Context& context, const Hang& hang) {
  for (const Line& line : context.kernel.lines) {
    if (hang.waits.empty() && context.is_page() && std::ranges::count(hang.lines, line.line) > 0)
      failure.title += "  " + location_text(context.kernel, line.file, line.line);
  }
  failure.body.emplace_back(hang.message);
  if (!hang.waits.empty()) failure.body.emplace_back(wait_chain(context, hang));
  if (!hang.advice.empty()) failure.body.emplace_back(strong("To fix: ") + hang.advice);
  if (context.kernel.measurement) return;
  failure.body.emplace_back(faint(
      fmt::format("{} {} reproduces this schedule.", context.is_page() ? "Seed" : "--seed", hang.seed)));
}

}  // namespace

void add_failure(Document& document, const Context& context) {
  const Kernel& kernel = context.kernel;
  if (kernel.status == Status::completed) return;
  Notice failure{Accent::vermilion, strong(readable_name(kernel.status))};
  if (const auto& fault = kernel.fault) {
    if (context.is_page()) failure.title += "  " + location_text(kernel, fault->file, fault->line);
    failure.title += source_after("  ", context, fault->file, fault->line);
    failure.body.emplace_back(fault->message);
  }
  if (kernel.hang) add_hang(failure, context, *kernel.hang);
  if (!kernel.measurement)
    failure.body.emplace_back(faint("The metrics cover only the work done up to that point."));
  append(document, std::move(failure));
}

}  // namespace warpglass::report::document
