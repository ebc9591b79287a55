#include <algorithm>

#include "core/report/calls.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"

namespace warpglass::report::document {

Heading heading_for(const Kernel& kernel, std::string_view key, std::string title) {
  if (kernel.measurement && std::ranges::count(kernel.measurement->modelled, key) > 0)
    title += ", modelled from measured addresses";
  return {std::move(title)};
}

Text location_text(const Kernel& kernel, const std::string& file, uint32_t line, std::optional<Link> link) {
  if (file.empty()) return {};
  const Text text = readable_location(file, line);
  if (const auto call = find_call(kernel, file, line))
    return linked(text, link.value_or(Link{Link::Target::call, *call}));
  const auto found = find_line(kernel, file, line);
  return found ? linked(text, link.value_or(Link{Link::Target::line, *found})) : text;
}

Text place_text(const Kernel& kernel, const Place& place, std::optional<Link> link) {
  const std::optional<Frame> call = blamed_call(place.call_stack);
  if (!call) return location_text(kernel, place.file, place.line, link);
  const std::optional<std::string>& function = place.call_stack->front().function;
  return location_text(kernel, call->file, call->line, link) +
         (function ? ", in " + *function + " at " : ", in ") + location_text(kernel, place.file, place.line);
}

Text source_after(const char* lead, const Context& context, const Place& place) {
  const Frame shown = shown_frame(place);
  const std::string_view source = context.is_page() ? source_at(context.kernel, shown.file, shown.line) : "";
  return source.empty() ? Text() : lead + code(source);
}

Text frames_text(const Kernel& kernel, const Place& place) {
  if (!place.call_stack || place.call_stack->size() <= (blamed_call(place.call_stack) ? 2 : 1)) return {};
  Text text;
  for (const Frame& frame : *place.call_stack) {
    text += faint(text.empty() ? "Call stack: " : " ← ");
    if (frame.function) text += faint(*frame.function + " at ");
    text += defined(location_text(kernel, frame.file, frame.line), source_at(kernel, frame.file, frame.line));
  }
  return text;
}

}  // namespace warpglass::report::document
