#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/ptx/module.h"
#include "core/ptx/syntax/lexer.h"

namespace warpglass::ptx::syntax {

/// Gathers .file and .loc. Files are often named last, so locations are resolved once the whole text is read.
class LineTable {
 public:
  /// Each reads what follows its directive.
  void read_file(Lexer& lexer);
  void read_loc(Lexer& lexer);

  void begin_function();
  /// A placeholder for the current source location, for `resolve` to replace.
  Location current() const { return {.file = current_}; }
  /// Fills in Module::files and every instruction's location.
  void resolve(Module& module) const;

 private:
  using Position = std::array<uint32_t, 3>;  ///< File, line and column.

  struct Frame {
    uint32_t file = 0;
    uint32_t line = 0;
    uint32_t caller = 0;  ///< An earlier frame; 0 for none.
  };

  uint32_t add_frame(const Position& position, uint32_t caller);
  std::vector<Location> locations_of_frames(std::vector<std::string>& file_names) const;

  std::map<uint32_t, std::string> files_;
  std::vector<Frame> frames_{1};
  std::map<Position, uint32_t> latest_frame_;
  uint32_t current_ = 0;
};

}  // namespace warpglass::ptx::syntax
