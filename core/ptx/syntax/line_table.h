#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/ptx/module.h"
#include "core/ptx/syntax/lexer.h"

namespace warpglass::ptx::syntax {

/// Gathers .file, .loc and .debug_str. Files and functions are often named last, so locations are resolved
/// once the whole text is read.
class LineTable {
 public:
  /// Each reads what follows its directive.
  void read_file(Lexer& lexer);
  void read_loc(Lexer& lexer);
  void read_strings(Lexer& lexer);

  void begin_function();
  /// A placeholder for the source location of the next instruction, for `resolve` to replace.
  Location place_instruction();
  /// Fills in Module::files, Module::frames and every instruction's location.
  void resolve(Module& module) const;

 private:
  using Position = std::array<uint32_t, 3>;  ///< File, line and column.

  struct InlinedLine {
    Position position{};
    uint32_t caller = 0;        ///< An earlier entry; 0 for none.
    std::string_view function;  ///< A label in .debug_str.
  };

  struct Loc {
    uint32_t line = 0;  ///< In `lines_`, with the caller that was named last.
    /// Other callers that it may mean: `inlined_at` gives a position, which each copy of a function repeats.
    std::vector<uint32_t> other_callers;
  };

  /// The entries of `lines_` at one position of the current function.
  struct Copies {
    uint32_t latest = 0;
    std::map<uint32_t, uint32_t> by_caller;
  };

  class Resolver;

  uint32_t add_line(const InlinedLine& line);
  std::vector<uint32_t> other_copies(const Position& position) const;

  std::map<uint32_t, std::string> files_;
  std::map<std::string_view, std::string> strings_;
  std::vector<InlinedLine> lines_{1};
  std::vector<Loc> locs_{1};
  std::map<Position, Copies> copies_;
  uint32_t current_ = 0;
  bool has_instruction_ = false;  ///< Since the last .loc.
};

}  // namespace warpglass::ptx::syntax
