#include "core/ptx/syntax/scopes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/ptx/limits.h"

namespace warpglass::ptx::syntax {
namespace {

using Kind = Operand::Kind;

constexpr size_t kMaxRegisterDigits = 10;
constexpr std::string_view kElementNames = "xyzw4567";

// clang-format off
constexpr auto kSpecialFamilies = std::to_array<std::string_view>({
    "%tid", "%ntid", "%ctaid", "%nctaid", "%lane", "%warpid", "%nwarpid", "%smid", "%nsmid", "%gridid",
    "%clock", "%globaltimer", "%envreg", "%pm", "%cluster", "%nclusterid", "%is_explicit_cluster",
    "%total_smem_size", "%aggr_smem_size", "%dynamic_smem_size", "%reserved_smem_offset",
    "%current_graph_exec"});
// clang-format on

bool is_special_register(std::string_view word) {
  return std::ranges::any_of(kSpecialFamilies,
                             [&](std::string_view family) { return word.starts_with(family); });
}

}  // namespace

void Scopes::open() {
  context_.lexer.check_nesting(++depth_);
  scopes_.push_back({.parent = current_});
  current_ = scopes_.size() - 1;
}

void Scopes::close() {
  current_ = scopes_[current_].parent;
  --depth_;
}

// Such a variable outlives the call, so only its name belongs to the function.
uint32_t Scopes::add_static(Declaration& declaration) {
  std::vector<Variable>& variables = context_.module.variables;
  const Context::Global added{Kind::module_variable, static_cast<uint32_t>(variables.size())};
  if (declaration.variable.is_extern) {
    const auto [global, is_new] = context_.globals.emplace(declaration.name, added);
    if (global->second.kind != added.kind)
      context_.lexer.fail(fmt::format("{} is both a function and a variable", declaration.name));
    if (!is_new) return global->second.index;
  } else {
    declaration.variable.linkage = Linkage::function;
    context_.function_statics[declaration.name] = added;
  }
  variables.push_back(std::move(declaration.variable));
  return added.index;
}

void Scopes::declare(Declaration declaration) {
  Symbol symbol{declaration.is_register, declaration.variable.type, declaration.elements,
                declaration.range.value_or(0)};
  symbol.is_static =
      declaration.variable.space == Space::global || declaration.variable.space == Space::constant;
  if (symbol.is_static) {
    symbol.index = add_static(declaration);
  } else if (!declaration.is_register) {
    symbol.index = function_.variables.size();
    function_.variables.push_back(std::move(declaration.variable));
  }
  auto& table = declaration.range ? scopes_[current_].ranges : scopes_[current_].names;
  if (!table.emplace(declaration.name, symbol).second && declaration.name != "_") {
    context_.lexer.fail(fmt::format("{} is declared twice", declaration.name));
  }
}

uint32_t Scopes::declare_parameter(Declaration declaration) {
  if (declaration.range || declaration.variable.space != Space::param) {
    context_.lexer.fail("a parameter is one name in .param or .reg");
  }
  if (function_.variables.size() == kMaxParameters) {
    context_.lexer.fail(fmt::format("more than {} parameters", kMaxParameters));
  }
  if (declaration.is_register) {
    declare(declaration);
    declaration.variable.reg = first_register(*find(declaration.name), declaration.name);
    function_.variables.push_back(std::move(declaration.variable));
  } else {
    declare(std::move(declaration));
  }
  return function_.variables.size() - 1;
}

void Scopes::declare_label(std::string_view name, Operand meaning) {
  meaning.name = name;
  if (!scopes_[current_].labels.emplace(name, std::move(meaning)).second) {
    context_.lexer.fail(fmt::format("the label {} is defined twice", name));
  }
}

Scopes::Symbol* Scopes::find_in_ranges(Scope& scope, std::string_view name) {
  if (scope.ranges.empty()) return nullptr;
  // A prefix may itself end in a digit, so every split is tried.
  for (size_t digits = 1; digits < name.size() && digits <= kMaxRegisterDigits; ++digits) {
    const size_t split = name.size() - digits;
    if (!is_digit(name[split])) break;
    const auto range = scope.ranges.find(name.substr(0, split));
    if (range == scope.ranges.end() || (digits > 1 && name[split] == '0')) continue;
    uint64_t number = 0;
    std::from_chars(name.data() + split, name.data() + name.size(), number);
    if (number < range->second.range) return &scope.names.emplace(name, range->second).first->second;
  }
  return nullptr;
}

Scopes::Symbol* Scopes::find(std::string_view name) {
  for (uint32_t at = current_;; at = scopes_[at].parent) {
    Scope& scope = scopes_[at];
    if (const auto found = scope.names.find(name); found != scope.names.end()) return &found->second;
    if (Symbol* symbol = find_in_ranges(scope, name)) return symbol;
    if (at == 0) return nullptr;
  }
}

uint32_t Scopes::first_register(Symbol& symbol, std::string_view name) {
  if (!symbol.index) {
    symbol.index = function_.registers.size();
    for (uint32_t i = 0; i < symbol.elements; ++i) {
      function_.registers.push_back(
          {symbol.elements == 1 ? std::string(name) : fmt::format("{}.{}", name, kElementNames[i]),
           symbol.type});
    }
  }
  return *symbol.index;
}

Operand Scopes::operand_of(Symbol& symbol, std::string_view name) {
  if (!symbol.is_register)
    return {.kind = symbol.is_static ? Kind::module_variable : Kind::variable, .index = *symbol.index};
  const uint32_t first = first_register(symbol, name);
  if (symbol.elements == 1) return {.kind = Kind::reg, .index = first};
  Operand vector{.kind = Kind::vector};
  for (uint32_t i = 0; i < symbol.elements; ++i)
    vector.items.push_back({.kind = Kind::reg, .index = first + i});
  return vector;
}

Operand Scopes::operand_with_suffix(std::string_view word) {
  const size_t dot = word.find('.');
  const std::string_view name = word.substr(0, dot), suffix = word.substr(dot + 1);
  Symbol* symbol = find(name);
  if (symbol == nullptr) {
    if (!is_special_register(name)) context_.lexer.fail(fmt::format("{} is not declared", name));
    return {.kind = Kind::special, .name = std::string(word)};
  }
  if (symbol->is_register && symbol->elements > 1 && suffix.size() == 1) {
    const size_t element =
        std::min(std::string_view("xyzw").find(suffix), std::string_view("rgba").find(suffix));
    if (element < symbol->elements) {
      return {.kind = Kind::reg, .index = first_register(*symbol, name) + static_cast<uint32_t>(element)};
    }
  }
  Operand unknown{.kind = Kind::unknown, .name = std::string(word)};
  if (symbol->is_register) unknown.items = {operand_of(*symbol, name)};
  return unknown;
}

Operand Scopes::operand_named(std::string_view word) {
  if (word == "_") return {.kind = Kind::sink};
  if (Symbol* symbol = find(word)) return operand_of(*symbol, word);
  if (const auto global = context_.globals.find(word); global != context_.globals.end()) {
    return {.kind = global->second.kind, .index = global->second.index};
  }
  if (word.find('.') != std::string_view::npos) return operand_with_suffix(word);
  if (is_special_register(word)) return {.kind = Kind::special, .name = std::string(word)};
  return forward_label(word);
}

// Until it is resolved, a label's index is the scope in which it was named.
Operand Scopes::forward_label(std::string_view name) const {
  return {.kind = Kind::label, .index = current_, .name = std::string(name)};
}

const Operand& Scopes::find_label(const Operand& forward, uint32_t line) const {
  for (uint32_t at = forward.index;; at = scopes_[at].parent) {
    const auto& labels = scopes_[at].labels;
    if (const auto found = labels.find(forward.name); found != labels.end()) return found->second;
    if (at == 0) throw StatementError(context_.lexer.located(line, forward.name + " is not declared"));
  }
}

void Scopes::resolve_label(Operand& operand, uint32_t line) {
  for (Operand& item : operand.items) resolve_label(item, line);
  if (operand.kind != Kind::label) return;
  operand = find_label(operand, line);
  branch_targets_ += operand.items.size();
  if (branch_targets_ > kMaxBranchTargets) {
    throw StatementError(
        context_.lexer.located(line, fmt::format("more than {} indirect branch targets", kMaxBranchTargets)));
  }
  for (Operand& target : operand.items) {
    target = find_label(target, line);
    if (target.kind != Kind::label) {
      throw StatementError(context_.lexer.located(line, target.name + " is not a valid branch target"));
    }
  }
}

void Scopes::resolve_labels() {
  for (Instruction& instruction : function_.instructions) {
    for (Operand& operand : instruction.operands) resolve_label(operand, instruction.ptx_line);
  }
}

}  // namespace warpglass::ptx::syntax
