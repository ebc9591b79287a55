#pragma once

#include <regex>

#include "core/program/kernel.h"
#include "core/program/program.h"

namespace warpglass::program {

/// Applies a Filter to launches as they come.
class Selection {
 public:
  /// Throws InputError for a bad expression.
  explicit Selection(Filter filter);

  /// Whether the kernel matches the filter's names.
  bool names(const Kernel& kernel) const;
  /// Whether the next launch of a matching kernel is to be analysed.
  bool takes_next();
  bool is_pinned(uint64_t launch) const { return filter_.pinned.contains(launch); }
  /// Why no launch was taken, if it is not that the user asked for none.
  std::optional<std::string> complaint() const;

 private:
  Filter filter_;
  std::vector<std::regex> expressions_;
  uint64_t matched_ = 0;
};

}  // namespace warpglass::program
