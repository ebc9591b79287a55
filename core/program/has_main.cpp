#include <algorithm>
#include <cctype>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/compile/bounds.h"
#include "core/program/program.h"

namespace warpglass::program {
namespace {

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Takes the next token from the front of C++ text. A literal is one token, and comments are skipped.
std::string_view take_token(std::string_view& text) {
  const auto take = [&](size_t length) {
    const std::string_view token = text.substr(0, length);
    text.remove_prefix(token.size());
    return token;
  };
  while (true) {
    take(text.find_first_not_of(" \t\r\n"));
    if (!text.starts_with("//") && !text.starts_with("/*")) break;
    const std::string_view end = text[1] == '/' ? "\n" : "*/";
    take(std::min(text.find(end, 2), text.size()) + end.size());
  }
  if (text.empty()) return {};
  if (is_in_word(text[0])) return take(std::ranges::find_if_not(text, is_in_word) - text.begin());
  if (text[0] != '"' && text[0] != '\'') return take(1);
  size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return take(end + 1);
}

}  // namespace

bool has_main(const std::filesystem::path& source) {
  std::string whole;
  try {
    whole = read_text_file(source, compile::kMaxSourceBytes);
  } catch (const InputError&) {
    return false;
  }
  std::string_view text = whole;
  std::string_view last;
  while (!text.empty()) {
    const std::string_view token = take_token(text);
    if (token == "main" && (last == "int" || last == "auto") && take_token(text) == "(") {
      while (!text.empty() && take_token(text) != ")") {
      }
      if (take_token(text) != ";") return true;
    }
    last = token;
  }
  return false;
}

}  // namespace warpglass::program
