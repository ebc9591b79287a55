#include "core/ptx/syntax/body.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "core/ptx/syntax/constants.h"
#include "core/ptx/syntax/declarations.h"

namespace warpglass::ptx::syntax {
namespace {

using Kind = Operand::Kind;

bool is_variable(const Operand& operand) {
  return operand.kind == Kind::variable || operand.kind == Kind::module_variable;
}

class BodyReader {
 public:
  BodyReader(Context& context, Scopes& scopes, Function& function)
      : context_(context), lexer_(context.lexer), scopes_(scopes), function_(function) {}

  void read() {
    do {
      if (lexer_.at(Token::Kind::end)) {
        throw InputError(lexer_.located(lexer_.peek().line,
                                        fmt::format("the file ends inside the body of {}", function_.name)));
      }
      lexer_.begin_statement();
      read_statement();
    } while (scopes_.depth() > 0);
    scopes_.resolve_labels();
  }

 private:
  void read_statement() {
    if (lexer_.accept("{")) return scopes_.open();
    if (lexer_.accept("}")) return scopes_.close();
    if (lexer_.accept(";")) return;
    if (lexer_.at(Token::Kind::directive)) return read_directive();

    std::optional<Operand> guard;
    if (lexer_.accept("@")) guard = read_guard();
    const Token word = lexer_.expect(Token::Kind::word, "an instruction");
    if (!guard && lexer_.accept(":")) return read_label(word.text);
    read_instruction(word, std::move(guard));
  }

  void read_directive() {
    if (lexer_.accept(".loc")) return context_.lines.read_loc(lexer_);
    if (lexer_.accept(".file")) return context_.lines.read_file(lexer_);
    if (lexer_.accept(".pragma")) return skip_statement(lexer_);
    const bool is_extern = lexer_.accept(".extern");
    if (!at_declaration(lexer_)) lexer_.fail_expecting("an instruction or a declaration");
    Declaration qualifiers = read_qualifiers(lexer_);
    qualifiers.variable.is_extern = is_extern;
    do {
      scopes_.declare(read_declarator(context_, qualifiers));
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void read_label(std::string_view name) {
    Operand meaning{.kind = Kind::label, .index = static_cast<uint32_t>(function_.instructions.size())};
    if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
      meaning = {.kind = Kind::prototype};
      skip_statement(lexer_);
    } else if (lexer_.accept(".branchtargets")) {
      meaning = {.kind = Kind::label_table};
      do {
        meaning.items.push_back(scopes_.forward_label(lexer_.expect(Token::Kind::word, "a label").text));
      } while (lexer_.accept(","));
      lexer_.expect(";");
    }
    scopes_.declare_label(name, std::move(meaning));
  }

  Operand read_guard() {
    const bool negated = lexer_.accept("!");
    const std::string_view name = lexer_.expect(Token::Kind::word, "a predicate").text;
    Operand guard = scopes_.operand_named(name);
    if (guard.kind != Kind::reg) lexer_.fail(fmt::format("the guard {} is not a declared register", name));
    guard.negated = negated;
    return guard;
  }

  void read_instruction(const Token& word, std::optional<Operand> guard) {
    Instruction& instruction = function_.instructions.emplace_back();
    instruction.guard = std::move(guard);
    instruction.ptx_line = word.line;
    instruction.location = context_.lines.place_instruction();

    size_t dot = word.text.find('.');
    instruction.opcode = opcode_ = word.text.substr(0, dot);
    instruction.modifiers.reserve(std::ranges::count(word.text, '.'));
    while (dot != std::string_view::npos) {
      const size_t start = dot + 1;
      dot = word.text.find('.', start);
      instruction.modifiers.emplace_back(word.text.substr(start, dot - start));
    }
    while (lexer_.at(Token::Kind::directive))
      instruction.modifiers.emplace_back(lexer_.take().text.substr(1));

    // Gathered apart, so that each instruction allocates once and no more than it needs.
    operands_.clear();
    read_list(operands_, ";", 0);
    instruction.operands.assign(std::make_move_iterator(operands_.begin()),
                                std::make_move_iterator(operands_.end()));
  }

  void read_list(std::vector<Operand>& items, std::string_view closer, uint32_t depth) {
    if (lexer_.accept(closer)) return;
    do {
      items.push_back(read_operand(depth));
    } while (lexer_.accept(","));
    lexer_.expect(closer);
  }

  Operand read_operand(uint32_t depth) {
    lexer_.check_nesting(depth);
    Operand first = read_single(depth);
    if (!lexer_.accept("|")) return first;
    Operand pair{.kind = Kind::pair};
    pair.items.push_back(std::move(first));
    pair.items.push_back(read_single(depth));
    return pair;
  }

  Operand read_single(uint32_t depth) {
    if (lexer_.at(Token::Kind::word) && !lexer_.at("WARP_SZ")) return read_named(depth);
    if (lexer_.accept("[")) return read_address(depth + 1);
    if (lexer_.at("{") || (lexer_.at("(") && opcode_ == "call")) {
      const bool is_vector = lexer_.take().text == "{";
      Operand group{.kind = is_vector ? Kind::vector : Kind::list};
      read_list(group.items, is_vector ? "}" : ")", depth + 1);
      return group;
    }
    if ((lexer_.at("!") || lexer_.at("-")) && lexer_.name_follows()) {
      const Token sign = lexer_.take();
      Operand operand = read_named(depth);
      if (sign.text == "-" || operand.kind != Kind::reg) return unknown_since(sign);
      operand.negated = true;
      return operand;
    }
    if (!at_constant(lexer_)) lexer_.fail_expecting("an operand");
    const Constant constant = read_constant(lexer_);
    return {.kind = constant.kind, .value = static_cast<int64_t>(constant.bits)};
  }

  Operand read_named(uint32_t depth) {
    const Token word = lexer_.take();
    if (word.text == "generic" && lexer_.at("(")) {
      skip_attribute(lexer_);
      read_offset(lexer_);
      return unknown_since(word);
    }
    Operand operand = scopes_.operand_named(word.text);
    if (is_variable(operand) && lexer_.accept("[")) return read_element(std::move(operand), word, depth);
    if (!lexer_.at("+") && !lexer_.at("-")) return operand;
    operand.value = read_offset(lexer_);
    return is_variable(operand) ? operand : unknown_since(word);
  }

  /// array[3] is an address to mov and cvta, and a memory operand to every other instruction.
  Operand read_element(Operand array, const Token& first, uint32_t depth) {
    const Operand index = read_operand(depth + 1);
    lexer_.expect("]");
    if (index.kind != Kind::integer) return unknown_since(first);
    const auto& variables = array.kind == Kind::variable ? function_.variables : context_.module.variables;
    const auto offset =
        static_cast<int64_t>(static_cast<uint64_t>(index.value) * bytes_of(variables[array.index].type));
    if (opcode_ != "mov" && opcode_ != "cvta")
      return {.kind = Kind::address, .value = offset, .items = {array}};
    array.value = offset;
    return array;
  }

  Operand read_address(uint32_t depth) {
    Operand address{.kind = Kind::address};
    if (at_constant(lexer_)) {
      address.items.push_back({.kind = Kind::integer});
      address.value = read_integer(lexer_);
    } else {
      address.items.push_back(scopes_.operand_named(lexer_.expect(Token::Kind::word, "an address").text));
      address.value = read_offset(lexer_);
    }
    while (lexer_.accept(",")) address.items.push_back(read_operand(depth));
    lexer_.expect("]");
    lexer_.accept(".unified");
    return address;
  }

  Operand unknown_since(const Token& first) const {
    return {.kind = Kind::unknown, .name = std::string(lexer_.text_since(first))};
  }

  Context& context_;
  Lexer& lexer_;
  Scopes& scopes_;
  Function& function_;
  std::string_view opcode_;
  std::vector<Operand> operands_;
};

}  // namespace

void read_body(Context& context, Scopes& scopes, Function& function) {
  function.has_body = true;
  context.lines.begin_function();
  try {
    BodyReader(context, scopes, function).read();
  } catch (const StatementError& error) {
    if (!context.lexer.skip_to_depth(0)) {
      throw InputError(
          fmt::format("{}, and the file ends inside the body of {}", error.what(), function.name));
    }
    function.unsupported = error.what();
    function.instructions.clear();
  }
}

}  // namespace warpglass::ptx::syntax
