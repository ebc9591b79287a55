#include "core/analysis/findings/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/analysis/findings/rules.h"
#include "core/base/text.h"
#include "core/report/document/readable.h"

namespace warpglass::analysis {
namespace {

constexpr size_t kMaxFindings = 50;
constexpr size_t kMaxMergedMessages = 3;
constexpr size_t kMaxNamedLines = 6;
constexpr double kMinTimeSaved = 0.03;  ///< Of the duration without the launch overhead.

struct RuleEntry {
  report::Rule rule;
  Candidates (*find)(const Evidence&);
  bool needs_time = false;
  bool has_one_cause = false;  ///< One change fixes all that it finds in a kernel.
};

constexpr std::array kRules{
    RuleEntry{report::Rule::uncoalesced, find_uncoalesced},
    RuleEntry{report::Rule::misaligned, find_misaligned},
    RuleEntry{report::Rule::bank_conflict, find_bank_conflict},
    RuleEntry{report::Rule::contended_atomic, find_contended_atomic},
    RuleEntry{report::Rule::set_conflict, find_set_conflict},
    RuleEntry{report::Rule::working_set, find_working_set},
    RuleEntry{report::Rule::shared_memory_reuse, find_shared_memory_reuse},
    RuleEntry{report::Rule::divergence, find_divergence},
    RuleEntry{report::Rule::low_parallelism, find_low_parallelism, true, true},
    RuleEntry{report::Rule::lock_contention, find_lock_contention, true},
    RuleEntry{report::Rule::spills, find_spills, true, true},
    RuleEntry{report::Rule::register_reuse, find_register_reuse, true, true},
    RuleEntry{report::Rule::narrow_accesses, find_narrow_accesses, true, true},
    RuleEntry{report::Rule::barrier_stalls, find_barrier_stalls, true, true},
};

/// Candidates have one cause if they share a line or a memory with the worst of them, which comes first.
std::vector<Candidates> by_cause(const Evidence& evidence, const RuleEntry& rule) {
  Candidates candidates = rule.find(evidence);
  std::ranges::stable_sort(candidates, std::greater{}, [&](const Candidate& one) {
    return std::pair(evidence.has_time ? saving_ns(evidence.kernel, one.reliefs) : 0, one.wasted_bytes);
  });
  std::vector<Candidates> causes;
  for (Candidate& one : candidates) {
    const auto cause = std::ranges::find_if(causes, [&](const Candidates& known) {
      return rule.has_one_cause || known[0].location == one.location ||
             (!one.memory.empty() && known[0].memory == one.memory);
    });
    (cause != causes.end() ? *cause : causes.emplace_back()).push_back(std::move(one));
  }
  return causes;
}

/// " The same happens at line 8, b.cuh:12."; empty if the cause has only one line.
std::string other_lines_text(const events::LaunchInfo& launch, const Candidates& cause) {
  std::vector<uint32_t> seen{cause[0].location};
  std::vector<std::string> names;
  for (const Candidate& one : cause) {
    if (std::ranges::count(seen, one.location) != 0) continue;
    seen.push_back(one.location);
    const events::SourceLocation& location = launch.locations[one.location];
    if (names.size() == kMaxNamedLines) continue;
    names.push_back(location.file == launch.locations[cause[0].location].file
                        ? fmt::format("line {}", location.line)
                        : report::readable_location(location.file, location.line));
  }
  if (names.empty()) return {};
  const size_t more = seen.size() - 1 - names.size();
  return fmt::format(" The same happens at {}{}.", joined(names),
                     more == 0 ? "" : " and " + report::counted(more, "more line"));
}

report::Finding merged(const Evidence& evidence, report::Rule rule, const Candidates& cause) {
  const Candidate& worst = cause[0];
  const events::SourceLocation& location = evidence.totals.launch.locations[worst.location];
  report::Finding finding{.rule = rule, .file = location.file, .line = location.line, .advice = worst.advice};
  std::vector<std::string> messages;
  std::vector<Relief> reliefs;
  for (const Candidate& one : cause) {
    finding.wasted_bytes += one.wasted_bytes;
    reliefs.insert(reliefs.end(), one.reliefs.begin(), one.reliefs.end());
    if (one.location != worst.location || messages.size() == kMaxMergedMessages) continue;
    messages.push_back(one.message);
    const bool has_own_advice = one.gain && one.advice != finding.advice;  // which the finding would lack
    if (!finding.what_if && !has_own_advice)
      std::tie(finding.what_if, finding.gain) = std::tie(one.what_if, one.gain);
  }
  finding.message = joined(messages, " ") + other_lines_text(evidence.totals.launch, cause);
  if (evidence.has_time) finding.saving_ns = saving_ns(evidence.kernel, reliefs);
  return finding;
}

}  // namespace

std::vector<report::Finding> find_waste(const Totals& totals, const report::Kernel& kernel,
                                        const WhatIfFacts* facts) {
  const Evidence evidence(totals, kernel, facts);
  std::vector<report::Finding> findings;
  for (const RuleEntry& rule : kRules) {
    if (rule.needs_time && !evidence.has_time) continue;
    for (const Candidates& cause : by_cause(evidence, rule))
      findings.push_back(merged(evidence, rule.rule, cause));
  }
  std::erase_if(findings, [&](const report::Finding& finding) {
    return finding.saving_ns && *finding.saving_ns < kMinTimeSaved * running_ns(kernel);
  });
  std::ranges::stable_sort(findings, std::greater{}, [](const report::Finding& finding) {
    return std::pair(finding.saving_ns.value_or(0), finding.wasted_bytes);
  });
  findings.resize(std::min(findings.size(), kMaxFindings));
  return findings;
}

}  // namespace warpglass::analysis
