#include "core/analysis/findings/hazard.h"

#include <algorithm>
#include <utility>

#include "core/analysis/call_stack.h"

namespace warpglass::analysis {

report::HazardAccess hazard_access(const events::LaunchInfo& launch, uint32_t site, uint64_t thread,
                                   std::string action) {
  const events::SourceLocation& location = launch.locations[site];
  return {thread, std::move(action), location.file, location.line, call_stack_at(launch, site)};
}

report::Finding hazard_finding(report::Rule rule, std::vector<report::HazardAccess> accesses,
                               std::string message, std::string advice) {
  const report::HazardAccess last = accesses.back();
  return {.rule = rule,
          .file = last.file,
          .line = last.line,
          .message = std::move(message),
          .advice = std::move(advice),
          .call_stack = last.call_stack,
          .accesses = std::move(accesses)};
}

void add_hazards(report::Kernel& kernel, const std::vector<report::Finding>& hazards) {
  if (hazards.empty()) return;
  std::vector<report::Finding>& findings = kernel.findings ? *kernel.findings : kernel.findings.emplace();
  findings.insert(findings.end(), hazards.begin(), hazards.end());
  std::ranges::stable_sort(findings, {}, [](const report::Finding& finding) {
    return std::min(finding.rule, report::Rule::uncoalesced);  // the others keep their ranking
  });
}

}  // namespace warpglass::analysis
