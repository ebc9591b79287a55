#include "core/analysis/findings/findings.h"

#include <algorithm>
#include <array>
#include <map>

#include "core/analysis/findings/rules.h"

namespace warpglass::analysis {
namespace {

constexpr size_t kMaxFindings = 50;
constexpr size_t kMaxMergedMessages = 3;

struct RuleEntry {
  report::Rule rule;
  Candidates (*find)(const Evidence&);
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
};

/// One finding per line, with the evidence of each memory that the line reaches, the worst first.
void add_merged(const Totals& totals, report::Rule rule, Candidates candidates,
                std::vector<report::Finding>& findings) {
  std::ranges::stable_sort(candidates, std::greater{}, &Candidate::wasted_bytes);
  std::map<uint32_t, std::pair<size_t, size_t>> by_location;  // its index and its number of candidates
  for (const Candidate& one : candidates) {
    auto& [index, count] = by_location.try_emplace(one.location, findings.size(), 0).first->second;
    if (count++ == 0) {
      const events::SourceLocation& location = totals.launch.locations[one.location];
      findings.push_back({rule, location.file, location.line, one.message, one.advice, one.wasted_bytes,
                          one.what_if, one.gain});
      continue;
    }
    report::Finding& finding = findings[index];
    finding.wasted_bytes += one.wasted_bytes;
    if (count > kMaxMergedMessages) continue;
    finding.message.append(" ").append(one.message);
    const bool has_own_advice = one.gain && one.advice != finding.advice;  // which the finding would lack
    if (!finding.what_if && !has_own_advice)
      std::tie(finding.what_if, finding.gain) = std::tie(one.what_if, one.gain);
  }
}

}  // namespace

std::vector<report::Finding> find_waste(const Totals& totals, const report::Kernel& kernel,
                                        const WhatIfFacts* facts) {
  const Evidence evidence(totals, kernel, facts);
  std::vector<report::Finding> findings;
  for (const auto& [rule, find] : kRules) add_merged(totals, rule, find(evidence), findings);
  std::ranges::stable_sort(findings, std::greater{}, &report::Finding::wasted_bytes);
  findings.resize(std::min(findings.size(), kMaxFindings));
  return findings;
}

}  // namespace warpglass::analysis
