#include "core/measure/trace/ptx_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "core/base/text.h"
#include "core/ptx/syntax/lexer.h"

namespace warpglass::measure {

std::vector<ModuleText> modules_of(const compile::Source& source) {
  const std::string_view text = source.ptx_text;
  std::vector<ModuleText> modules;
  uint32_t lines = 0;
  for (size_t index = 0; index < source.parts.size(); ++index) {
    const compile::Part& part = source.parts[index];
    const compile::Part next =
        index + 1 < source.parts.size()
            ? source.parts[index + 1]
            : compile::Part{static_cast<uint32_t>(source.module.functions.size()), text.size()};
    modules.push_back({text.substr(part.first_byte, next.first_byte - part.first_byte), lines,
                       part.first_function, next.first_function});
    lines += std::ranges::count(modules.back().text, '\n');
  }
  return modules;
}

uint32_t module_at_line(const std::vector<ModuleText>& modules, uint32_t ptx_line) {
  return std::ranges::lower_bound(modules.begin() + 1, modules.end(), ptx_line, {},
                                  &ModuleText::lines_before) -
         modules.begin() - 1;
}

std::map<const ptx::Instruction*, Extent> locate_instructions(const ptx::Module& module,
                                                              const ModuleText& part) {
  using ptx::syntax::Token;
  std::map<std::pair<uint32_t, std::string>, std::deque<const ptx::Instruction*>> expected;
  for (uint32_t function = part.first_function; function < part.end_function; ++function) {
    for (const ptx::Instruction& instruction : module.functions[function].instructions)
      expected[{instruction.ptx_line - part.lines_before, instruction.spelling()}].push_back(&instruction);
  }

  std::map<const ptx::Instruction*, Extent> extents;
  ptx::syntax::Lexer lexer(part.text, module.files.front());
  const auto offset_of = [&](const Token& token) -> size_t { return token.text.data() - part.text.data(); };
  for (Token previous; !lexer.at(Token::Kind::end);) {
    const Token first = lexer.take();
    Token word = first;
    if (first.text == "@") {
      lexer.accept("!");
      lexer.take();
      word = lexer.take();
    }
    // A .loc ends with its line, and has no semicolon.
    const bool may_start = previous.line != first.line || previous.text.find_first_of(";{}:") == 0 ||
                           previous.kind == Token::Kind::number;
    previous = word;
    if (!may_start || word.kind != Token::Kind::word || lexer.at(":")) continue;
    const auto found = expected.find({word.line, std::string(word.text)});
    if (found == expected.end() || found->second.empty()) continue;
    while (previous.text != ";" && !lexer.at(Token::Kind::end)) previous = lexer.take();
    extents[found->second.front()] = {offset_of(first), offset_of(previous) + 1};
    found->second.pop_front();
  }
  return extents;
}

std::string with_own_line_numbers(std::string_view text) {
  std::string result;
  for (uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    const std::string_view statement = trimmed(line);
    const bool is_location =
        (statement.starts_with(".loc ") || statement.starts_with(".loc\t")) &&
        statement.substr(0, statement.find("//")).find_first_of(";{}") == std::string_view::npos &&
        statement.find("/*") == std::string_view::npos && statement.find("*/") == std::string_view::npos;
    if (is_location) {
      const std::string_view rest = trimmed(statement.substr(4));
      result += fmt::format(".loc {} {} 0", rest.substr(0, rest.find_first_of(" \t")), number);
    } else {
      result += line;
    }
    result += '\n';
  }
  return result;
}

}  // namespace warpglass::measure
