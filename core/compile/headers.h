#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/compile/flags.h"

namespace warpglass::compile {

/// The current state of the files that determine a compilation's output.
struct HeaderState {
  /// Changes when a file that was read does, or when a header is added to or removed from a folder that the
  /// compiler searches.
  std::string digest;
  std::vector<std::string> files;  ///< The files that the digest covers.
};

/// `read` are the files that the compiler read. Nothing if one of them is gone.
std::optional<HeaderState> header_state(const std::vector<std::string>& read, const Flags& flags);

}  // namespace warpglass::compile
