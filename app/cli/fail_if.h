#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/console.h"
#include "core/report/report.h"

namespace warpglass::cli {

/// A --fail-if test, such as "time>500us" or "dram__bytes_read.sum>1e6".
class Condition {
 public:
  /// A launch is tested on its own values, and a pair of launches on its `speedup`.
  enum class Subject { launch, pair };

  /// Throws InputError for a bad expression or an unknown counter.
  explicit Condition(const std::string& text, Subject subject = Subject::launch);

  /// Whether it tests a value that needs a trace of addresses, rather than a counter.
  bool needs_addresses() const;

  /// A sentence with the kernel's value, if the condition holds for it.
  std::optional<std::string> breach_in(const report::Kernel& kernel) const;

  /// The same for a pair's speed-up.
  std::optional<std::string> breach_by(const std::string& name, double speedup) const;

 private:
  bool holds_for(double value) const;
  std::string breach_text(const std::string& name, const std::string& value) const;

  std::string text_;
  std::string counter_;
  std::string comparison_;
  double limit_ = 0;
};

/// Reports each kernel that did not complete, and each condition that holds.
ExitStatus judge(const report::Report& report, const std::vector<Condition>& conditions,
                 const Console& console);

}  // namespace warpglass::cli
