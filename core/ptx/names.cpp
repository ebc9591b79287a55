#include "core/ptx/names.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <memory>

#include "core/base/errors.h"
#include "core/ptx/signature.h"

namespace warpglass::ptx {
namespace {

constexpr size_t kMaxKernelsListed = 20;
constexpr size_t kRustHashLength = 19;  // "::h" and 16 digits

int nesting_step(char c) {
  if (c == '<' || c == '(' || c == '[' || c == '{') return 1;
  return c == '>' || c == ')' || c == ']' || c == '}' ? -1 : 0;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != kNowhere; at += to.size())
    text.replace(at, from.size(), to);
}

/// Where `c` last stands outside all brackets; a bracket that opens a group counts as outside it.
size_t last_outside_brackets(std::string_view text, char c) {
  int depth = 0;
  for (size_t i = text.size(); i-- > 0;) {
    depth += nesting_step(text[i]);
    if (depth == 0 && text[i] == c) return i;
  }
  return kNowhere;
}

std::string_view without_template_arguments(std::string_view name) {
  return name.ends_with('>') ? name.substr(0, last_outside_brackets(name, '<')) : name;
}

std::optional<std::string> demangled_text(std::string_view symbol) {
  // Separate compilation puts a prefix on what has internal linkage.
  if (symbol.starts_with("__nv_static_")) symbol.remove_prefix(std::min(symbol.find("_Z"), symbol.size()));
  if (!symbol.starts_with("_Z")) return std::nullopt;
  const std::unique_ptr<char, void (*)(void*)> raw(
      abi::__cxa_demangle(std::string(symbol).c_str(), nullptr, nullptr, nullptr), std::free);
  if (!raw) return std::nullopt;
  std::string text = raw.get();
  replace_all(text, "(anonymous namespace)::", "");
  for (size_t tag = 0; (tag = text.find("[abi:", tag)) != kNowhere;) {
    text.erase(tag, std::min(text.find(']', tag), text.size()) - tag + 1);
  }
  if (text.size() > kRustHashLength) {
    const size_t hash = text.size() - kRustHashLength;
    if (text.compare(hash, 3, "::h") == 0 &&
        text.find_first_not_of("0123456789abcdef", hash + 3) == kNowhere) {
      text.erase(hash);
    }
  }
  return text;
}

SourceName split_declaration(std::string_view text) {
  SourceName result;
  if (const size_t open = last_outside_brackets(text, '('); text.ends_with(')') && open != kNowhere) {
    result.parameter_types = split_list(text.substr(open + 1, text.size() - open - 2));
    text = trimmed(text.substr(0, open));
  }
  result.name = text;
  return result;
}

// clang-format off
constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"true", "1"}, {"false", "0"}, {"const", ""}, {"void", ""}, {"__restrict__", ""}, {"half", "__half"},
    {"size_t", "unsignedlong"}, {"uint64_t", "unsignedlong"}, {"int64_t", "long"}, {"uint32_t", "unsigned"},
    {"int32_t", "int"}, {"uint16_t", "unsignedshort"}, {"int16_t", "short"}, {"uint8_t", "unsignedchar"},
    {"int8_t", "signedchar"}});
// clang-format on

std::string_view canonical_word(std::string_view word) {
  if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
    return word.substr(0, word.find_last_not_of("uUlL") + 1);
  }
  for (const auto& [synonym, meaning] : kSynonyms) {
    if (word == synonym) return meaning;
  }
  return word;
}

/// One spelling for the many in which people, demanglers and profilers write a name or a type.
std::string canonical(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size();) {
    size_t end = i;
    while (end < text.size() && is_identifier_part(text[end])) ++end;
    if (end == i) {
      if (std::isspace(static_cast<unsigned char>(text[i])) == 0) result += text[i];
      ++i;
      continue;
    }
    const std::string_view word = canonical_word(text.substr(i, end - i));
    const bool negative = result.ends_with(")-");
    if (!word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) != 0 &&
        (negative || result.ends_with(')'))) {
      result.erase(std::min(result.rfind('('), result.size()));  // the cast in (int)2
      if (negative) result += '-';
    }
    if (word != "int" || !result.ends_with("unsigned")) result += word;
    i = end;
  }
  replace_all(result, "(anonymousnamespace)::", "");
  replace_all(result, "<unnamed>::", "");
  return result;
}

/// 0 for no match; the more of the kernel's name that is given, the higher.
int closeness(const SourceName& wanted, std::string_view symbol) {
  const SourceName kernel = demangled(symbol);
  if (wanted.parameter_types && kernel.parameter_types &&
      !std::ranges::equal(*wanted.parameter_types, *kernel.parameter_types, {}, {}, canonical)) {
    return 0;
  }
  const std::string full = canonical(kernel.name);
  if (full == wanted.name) return 3;
  const std::string_view plain = without_template_arguments(full);
  if (plain == wanted.name) return 2;
  const std::string tail = "::" + wanted.name;
  return full.ends_with(tail) || plain.ends_with(tail) ? 1 : 0;
}

std::string listed(const Module& module, const std::vector<uint32_t>& kernels) {
  std::vector<SourceName> names;
  names.reserve(kMaxKernelsListed);
  for (size_t i = 0; i < std::min(kernels.size(), kMaxKernelsListed); ++i) {
    names.push_back(demangled(module.functions[kernels[i]].name));
  }
  std::string text;
  for (const SourceName& each : names) {
    text.append(text.empty() ? "" : ", ").append(each.name);
    if (!each.parameter_types || std::ranges::count(names, each.name, &SourceName::name) == 1) continue;
    std::string types;
    for (const std::string& type : *each.parameter_types)
      types.append(types.empty() ? "" : ", ").append(type);
    text += fmt::format("({})", types);
  }
  if (kernels.size() > names.size()) text += fmt::format(" and {} more", kernels.size() - names.size());
  return text;
}

}  // namespace

bool is_identifier_part(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::vector<std::string> split_list(std::string_view list) {
  std::vector<std::string> parts;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < list.size(); ++i) {
    depth += nesting_step(list[i]);
    if (depth != 0 || list[i] != ',') continue;
    parts.emplace_back(trimmed(list.substr(start, i - start)));
    start = i + 1;
  }
  if (const auto last = trimmed(list.substr(start)); !last.empty()) parts.emplace_back(last);
  return parts;
}

SourceName demangled(std::string_view symbol) {
  const auto text = demangled_text(symbol);
  if (!text) return {std::string(symbol)};
  SourceName result = split_declaration(*text);
  result.name.erase(0, last_outside_brackets(result.name, ' ') + 1);  // a template's return type
  return result;
}

std::string short_name(std::string_view mangled) {
  const std::string name = demangled(mangled).name;
  const std::string_view plain = without_template_arguments(name);
  return std::string(plain.substr(last_outside_brackets(plain, ':') + 1));
}

std::string function_name(std::string_view symbol) {
  constexpr size_t kMaxBytes = 60;
  std::string text = demangled_text(symbol).value_or(std::string(symbol));
  if (const size_t close = text.rfind(')'); close != kNowhere) text.erase(close + 1);  // " const"
  const std::string name = split_declaration(text).name;
  const std::string_view plain = without_template_arguments(name);
  // An operator's brackets need not pair.
  constexpr std::string_view kOperator = "operator";
  for (const std::string_view whole : {plain, std::string_view(name)}) {
    const size_t end = whole.find_last_not_of("()[]+-*/%^&|~!=<> ") + 1;
    if (end < whole.size() && whole.substr(0, end).ends_with(kOperator))
      return std::string(trimmed(whole.substr(end - kOperator.size(), kMaxBytes)));
  }
  const size_t start = std::max(last_outside_brackets(plain, ':') + 1, last_outside_brackets(plain, ' ') + 1);
  return std::string(plain.substr(start, kMaxBytes));
}

std::vector<uint32_t> kernel_functions(const Module& module) {
  std::vector<uint32_t> kernels;
  for (uint32_t i = 0; i < module.functions.size(); ++i) {
    if (module.functions[i].is_kernel && module.functions[i].has_body) kernels.push_back(i);
  }
  return kernels;
}

std::vector<uint32_t> kernels_named(const Module& module, std::string_view name) {
  const std::string spelling = canonical(name);
  const SourceName wanted =
      split_declaration(std::string_view(spelling).substr(spelling.starts_with("::") ? 2 : 0));
  std::vector<uint32_t> best;
  int best_closeness = 1;
  for (uint32_t kernel : kernel_functions(module)) {
    const std::string& symbol = module.functions[kernel].name;
    if (symbol == name) return {kernel};
    const int found = closeness(wanted, symbol);
    if (found > best_closeness) best.clear();
    if (found < best_closeness) continue;
    best_closeness = found;
    best.push_back(kernel);
  }
  return best;
}

uint32_t find_kernel(const Module& module, std::string_view name) {
  const std::vector<uint32_t> matches = kernels_named(module, name);
  if (matches.size() == 1) return matches.front();
  if (!matches.empty()) {
    throw InputError(fmt::format("'{}' could mean any of {}", name, listed(module, matches)));
  }
  const std::vector<uint32_t> kernels = kernel_functions(module);
  throw InputError(
      fmt::format("there is no kernel named '{}'; {}", name,
                  kernels.empty() ? "the file has no kernels" : "the file has " + listed(module, kernels)));
}

}  // namespace warpglass::ptx
