#pragma once

#include "tests/core/analysis/profile_fixture.h"

namespace warpglass::testing {

inline std::vector<report::Finding> findings_of(const report::Kernel& kernel) {
  return kernel.findings.value_or(std::vector<report::Finding>{});
}

inline std::vector<std::string> rules_of(const report::Kernel& kernel) {
  std::vector<std::string> rules;
  for (const report::Finding& finding : findings_of(kernel)) rules.push_back(name_of(finding.rule));
  return rules;
}

/// On a device of two SMs, which a small grid fills.
inline report::Kernel on_two_sms(Snippet snippet) {
  snippet.settings["sm_count"] = "2";
  snippet.options.kept_buffers.clear();
  snippet.options.step_budget = 0;
  return run(snippet).kernel();
}

/// The body `turns` times over, with the turn in %r15. `label` must differ between the loops of a snippet.
inline std::string repeated(const std::string& body, int turns, const std::string& label = "TURN") {
  return fmt::format(
      "mov.u32 %r15, 0; {0}: {1} add.u32 %r15, %r15, 1; setp.lt.u32 %p15, %r15, {2}; @%p15 bra {0};\n", label,
      body, turns);
}

}  // namespace warpglass::testing
