#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/ptx/module.h"
#include "core/ptx/syntax/context.h"
#include "core/ptx/syntax/declarations.h"

namespace warpglass::ptx::syntax {

/// The names of one function, in nested scopes. It fills in the function's variables and registers.
class Scopes {
 public:
  Scopes(Context& context, Function& function) : context_(context), function_(function), scopes_(1) {}

  void open();
  void close();
  uint32_t depth() const { return depth_; }

  void declare(Declaration declaration);
  /// Returns its index in Function::variables, which it has even if it is a register.
  uint32_t declare_parameter(Declaration declaration);
  /// `meaning` is a label, a label_table or a prototype.
  void declare_label(std::string_view name, Operand meaning);

  /// What a word means here. One not yet declared is taken for a label, for `resolve_labels` to find.
  Operand operand_named(std::string_view word);
  Operand forward_label(std::string_view name) const;
  /// Throws StatementError for a name that was never declared.
  void resolve_labels();

 private:
  struct Symbol {
    bool is_register = false;
    Type type = Type::b32;
    uint32_t elements = 1;
    uint32_t range = 0;
    std::optional<uint32_t> index;  ///< A register has none until it is used.
    bool is_static = false;         ///< Its index is in Module::variables.
  };

  struct Scope {
    uint32_t parent = 0;
    std::unordered_map<std::string_view, Symbol> names;
    std::unordered_map<std::string_view, Symbol> ranges;  ///< By prefix.
    std::unordered_map<std::string_view, Operand> labels;
  };

  uint32_t add_static(Declaration& declaration);
  Symbol* find(std::string_view name);
  static Symbol* find_in_ranges(Scope& scope, std::string_view name);
  uint32_t first_register(Symbol& symbol, std::string_view name);
  Operand operand_of(Symbol& symbol, std::string_view name);
  Operand operand_with_suffix(std::string_view word);
  const Operand& find_label(const Operand& forward, uint32_t line) const;
  void resolve_label(Operand& operand, uint32_t line);

  Context& context_;
  Function& function_;
  std::vector<Scope> scopes_;  ///< Closed ones too, since their labels are looked up last.
  uint32_t current_ = 0;
  uint32_t depth_ = 0;
  uint64_t branch_targets_ = 0;
};

}  // namespace warpglass::ptx::syntax
