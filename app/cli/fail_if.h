#pragma once

#include <optional>
#include <string>

#include "app/cli/console.h"
#include "core/report/report.h"

namespace warpglass::cli {

/// A --fail-if test, such as "dram__bytes_read.sum>1e6".
class Condition {
 public:
  /// Throws InputError for a bad expression or an unknown counter.
  explicit Condition(const std::string& text);

  /// Whether it tests a value that needs a trace of addresses, rather than a counter.
  bool needs_addresses() const;

  /// A sentence with the kernel's value, if the condition holds for it.
  std::optional<std::string> breach_in(const report::Kernel& kernel) const;

 private:
  std::string text_;
  std::string counter_;
  std::string comparison_;
  double limit_ = 0;
};

/// Reports each kernel that did not complete, and each condition that holds.
ExitStatus judge(const report::Report& report, const std::vector<Condition>& conditions,
                 const Console& console);

}  // namespace warpglass::cli
