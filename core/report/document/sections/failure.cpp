#include <fmt/core.h>

#include <algorithm>

#include "core/report/calls.h"
#include "core/report/document/lock_text.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"

namespace warpglass::report::document {
namespace {

Table wait_chain(const Context& context, const Hang& hang) {
  Table table("><");
  for (const Wait& wait : first_of(hang.waits, context.is_page() ? 64 : 12)) {
    const size_t index = table.rows.size();
    const Place place{wait.file, wait.line, wait.call_stack};
    const Text location = place_text(context.kernel, place, Link{Link::Target::wait, index});
    const Text frames = context.is_page() ? frames_text(context.kernel, place) : Text();
    table.add({fmt::format("{}.", index + 1),
               location + (location.empty() ? "" : ": ") + wait_text(context.kernel, wait) +
                   source_after("\n", context, place) + (frames.empty() ? "" : "\n") + frames});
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
    const Place place{fault->file, fault->line, fault->call_stack};
    // The message starts with the innermost line.
    if (context.is_page() || blamed_call(place.call_stack))
      failure.title += (context.is_page() ? "  " : " at ") + place_text(kernel, place);
    failure.title += source_after("  ", context, place);
    failure.body.emplace_back(fault->message);
    if (Text frames = frames_text(kernel, place); !frames.empty())
      failure.body.emplace_back(std::move(frames));
  }
  if (kernel.hang) add_hang(failure, context, *kernel.hang);
  if (!kernel.measurement)
    failure.body.emplace_back(faint("The metrics cover only the work done up to that point."));
  append(document, std::move(failure));
}

}  // namespace warpglass::report::document
