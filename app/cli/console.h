#pragma once

#include <ostream>
#include <string_view>

#include "core/base/text.h"

namespace warpglass::cli {

enum ExitStatus { done = 0, kernel_failed = 1, bad_input = 2, missing_tool = 3, interrupted = 130 };

/// Where a command writes. Text passes through `printable`, since much of it comes from users' files.
struct Console {
  std::ostream& out;
  std::ostream& err;
  bool shows_progress = false;

  void print(std::string_view text) const { out << printable(text) << std::flush; }
  void complain(std::string_view message) const {
    err << "warpglass: " << printable(trimmed(message)) << '\n';
  }
};

}  // namespace warpglass::cli
