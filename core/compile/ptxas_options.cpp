#include "core/compile/ptxas_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/compile/flag_table.h"
#include "core/compile/flags.h"
#include "core/ptx/syntax/lexer.h"

namespace warpglass::compile {
namespace {

using ptx::syntax::Token;

/// Applies `change` to each token. Text that cannot be tokenised is left for the parser to reject.
template <typename Change>
std::string with_tokens_changed(std::string_view text, const Change& change) {
  std::string result;
  size_t copied = 0;
  try {
    for (ptx::syntax::Lexer lexer(text, ""); !lexer.at(Token::Kind::end);) {
      const Token token = lexer.take();
      if (const std::optional<std::string> changed = change(token)) {
        const size_t start = token.text.data() - text.data();
        result.append(text, copied, start - copied).append(*changed);
        copied = start + token.text.size();
      }
    }
  } catch (const InputError&) {
    return std::string(text);
  }
  return result.append(text, copied);
}

// The rules are those seen in the machine code of ptxas 13.0 for sm_80.
std::optional<std::string> with_cache_operator(std::string_view spelling, const PtxasOptions& options) {
  const bool is_load = spelling.starts_with("ld.") || spelling.starts_with("ldu.");
  if (!is_load && !spelling.starts_with("st.")) return std::nullopt;
  const auto forced = options.find(is_load ? "-flcm" : "-fscm");
  const auto chosen = forced != options.end() ? forced : options.find(is_load ? "-dlcm" : "-dscm");
  if (chosen == options.end()) return std::nullopt;

  std::vector<std::string> parts = split(spelling, '.');
  const auto is_exempt = [](const std::string& part) {
    return is_among(part.substr(0, part.find(':')),
                    "shared|local|const|param|volatile|relaxed|acquire|release|async|bulk|L1") ||
           part.starts_with("L2::evict");
  };
  if (std::ranges::any_of(parts, is_exempt)) return std::nullopt;
  if (std::ranges::count(parts, "nc") != 0 && chosen->second != "cs") return std::nullopt;
  const size_t own =
      std::erase_if(parts, [](const std::string& part) { return is_among(part, "ca|cg|cs|lu|cv|wb|wt"); });
  if (own != 0 && chosen != forced) return std::nullopt;
  if (is_load) parts.front() = "ld";
  parts.insert(std::find_if(parts.begin() + 1, parts.end(),
                            [](const std::string& part) { return part != "weak" && part != "global"; }),
               chosen->second);
  return joined(parts, ".");
}

}  // namespace

std::vector<std::string> add_ptxas_options(PtxasOptions& options, const std::vector<std::string>& words) {
  std::vector<std::string> refused;
  for (size_t at = 0; at < words.size(); ++at) {
    const size_t first = at;
    const auto [known, value] = take_flag(ptxas_flags(), words, at);
    if (known == nullptr || !known->accepts(value)) {
      refused.push_back(joined({&words[first], &words[at] + 1}, " "));
    } else if (known->use == FlagUse::pass) {
      options[std::string(known->short_name)] = value;
    }
  }
  return refused;
}

PtxasOptions stored_ptxas_options(std::string_view line, std::vector<std::string>& notes) {
  PtxasOptions options;
  const std::vector<std::string> refused = add_ptxas_options(options, split_command(line));
  const std::string note = fmt::format("Ignored the build's options for ptxas: {}.", joined(refused, " "));
  if (!refused.empty() && std::ranges::count(notes, note) == 0) notes.push_back(note);
  return options;
}

std::vector<std::string> words_of(const PtxasOptions& options) {
  std::vector<std::string> words;
  for (const auto& [name, value] : options)
    words.push_back(value.empty() ? name : fmt::format("{}={}", name, value));
  return words;
}

std::optional<uint32_t> max_registers_in(const PtxasOptions& options) {
  const auto found = options.find("-maxrregcount");
  const uint64_t count = found == options.end() ? 0 : parse_unsigned(found->second).value_or(0);
  return count == 0 ? std::nullopt : std::optional<uint32_t>(std::min<uint64_t>(count, 255));
}

std::string with_cache_operators(std::string text, const PtxasOptions& options) {
  if (std::ranges::none_of(options, [](const auto& option) { return option.first.ends_with("cm"); }))
    return text;
  return with_tokens_changed(text,
                             [&](const Token& token) { return with_cache_operator(token.text, options); });
}

std::string without_file_paths(std::string_view text) {
  bool follows_file = false;
  return with_tokens_changed(text, [&](const Token& token) -> std::optional<std::string> {
    if (token.kind == Token::Kind::directive) follows_file = token.text == ".file";
    if (follows_file && token.kind == Token::Kind::string) return "\"source\"";
    return std::nullopt;
  });
}

}  // namespace warpglass::compile
