#include "views/source/ptx_rows.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/text.h"

namespace warpglass::views {
namespace {

using report::ListedFunction;

/// A .func's name: the word before the parameters, after the return value if there is one.
std::string_view symbol_of(const ListedFunction& function) {
  std::string_view text = function.text;
  text.remove_prefix(std::min(text.size(), text.find(".func")));
  text = trimmed(text.substr(std::min<size_t>(text.size(), 5)));
  if (text.starts_with('(')) text = trimmed(text.substr(std::min(text.size() - 1, text.find(')')) + 1));
  return text.substr(0, text.find_first_of("( \t\n"));
}

/// The kernel and its callees. A fused launch has its own name and indirect calls name no function, so any
/// function that contains one of the kernel's accesses is included too.
std::vector<const ListedFunction*> functions_of(const report::Listing& listing,
                                                const report::Kernel& kernel) {
  constexpr size_t kMaxSearchedBytes = 64 << 20;
  std::map<uint32_t, const report::Line*> accessed;
  for (const report::Line& line : kernel.lines) {
    for (const report::Access& access : line.accesses) accessed[access.ptx_line] = &line;
  }
  const auto holds_access = [&](const report::PtxRun& run) {
    const auto next = accessed.lower_bound(run.from);
    return next != accessed.end() && next->first <= run.to && next->second->line == run.line &&
           next->second->file == run.file;
  };
  std::vector<const ListedFunction*> shown;
  std::vector<const ListedFunction*> others;
  for (const ListedFunction& function : listing.functions) {
    const bool is_ours = function.name == kernel.name || std::ranges::any_of(function.runs, holds_access);
    (is_ours ? shown : others).push_back(&function);
  }
  if (shown.empty()) return others;
  size_t searched = 0;
  for (size_t caller = 0; caller < shown.size(); ++caller) {
    for (const ListedFunction*& other : others) {
      if (searched > kMaxSearchedBytes) return shown;
      if (other == nullptr) continue;
      const std::string_view symbol = symbol_of(*other);
      searched += shown[caller]->text.size() + other->text.size();
      if (!symbol.empty() && shown[caller]->text.find(symbol) != std::string::npos)
        shown.push_back(std::exchange(other, nullptr));
    }
  }
  return shown;
}

void add_rows(PtxRows& rows, const ListedFunction& function) {
  std::string_view rest = function.text;
  for (uint32_t number = function.first_line; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    const std::string_view words = trimmed(line);
    const bool is_loc_directive = words.starts_with(".loc\t") || words.starts_with(".loc ");
    if (words.empty() || (is_loc_directive && words.find(';') == std::string_view::npos)) continue;
    if (words.data() != line.data()) rows.text += "  ";
    for (const char letter : words) {
      const bool is_blank = letter == '\t' || letter == ' ' || letter == '\r';
      if (!is_blank || rows.text.back() != ' ') rows.text += is_blank ? ' ' : letter;
    }
    rows.text += '\n';
    rows.numbers.push_back(number);
  }
}

}  // namespace

PtxRows ptx_rows_of(const report::Listing& listing, const report::Kernel& kernel) {
  PtxRows rows;
  for (const ListedFunction* function : functions_of(listing, kernel)) {
    add_rows(rows, *function);
    for (const report::PtxRun& run : function->runs) rows.runs.push_back(&run);
    rows.text += '\n';
    rows.numbers.push_back(0);
  }
  if (!rows.text.empty()) rows.text.pop_back();
  return rows;
}

}  // namespace warpglass::views
