#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/compile/flags.h"

namespace warpglass::compile {

/// The files that decide what a compile gives, as they are now.
struct HeaderState {
  /// Changes when a file that was read does, or when a header appears or goes where the compiler may look.
  std::string digest;
  std::vector<std::string> files;  ///< All that the digest stands for.
};

/// `read` are the files that the compiler read. Nothing if one of them is gone.
std::optional<HeaderState> header_state(const std::vector<std::string>& read, const Flags& flags);

}  // namespace warpglass::compile
