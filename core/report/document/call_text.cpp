#include "core/report/document/call_text.h"

#include <cctype>
#include <vector>

#include "core/base/text.h"
#include "core/report/calls.h"
#include "core/report/document/document.h"
#include "core/report/document/readable.h"

namespace warpglass::report {
namespace {

/// Without namespaces, and with an ellipsis for the template arguments that are nested deeper than `depth`.
std::string abridged(std::string_view name, size_t depth) {
  std::string text;
  size_t open = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '>' && open > 0 && --open <= depth && text.ends_with(' ')) text.pop_back();
    if (open <= depth) text += name[i];
    if (name[i] == '<' && open++ == depth) text += "…";
    if (!text.ends_with("::") || text.ends_with(">::") || text.ends_with(")::")) continue;
    text.erase(text.size() - 2);
    while (!text.empty() &&
           (std::isalnum(static_cast<unsigned char>(text.back())) != 0 || text.back() == '_'))
      text.pop_back();
  }
  return text;
}

}  // namespace

std::string caller_text(const std::optional<CallStack>& stack) {
  const std::optional<Frame> call = blamed_call(stack);
  return call ? "called from " + readable_location(call->file, call->line) : "";
}

std::string frame_text(const Frame& frame) {
  return (frame.function ? *frame.function + " at " : "") + readable_location(frame.file, frame.line);
}

std::string stack_text(const CallStack& stack) {
  std::vector<std::string> frames;
  frames.reserve(stack.size());
  for (const Frame& frame : stack) frames.push_back(frame_text(frame));
  return joined(frames, " ← ");
}

std::string short_kernel_name(std::string_view name, size_t width) {
  constexpr size_t kMaxDepth = 3;
  std::string text(name);
  for (size_t depth = kMaxDepth + 1; document::width_of(text) > width && depth-- > 0;)
    text = abridged(name, depth);
  return document::clipped(text, width);
}

}  // namespace warpglass::report
