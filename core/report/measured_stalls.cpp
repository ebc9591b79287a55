#include "core/report/measured_stalls.h"

#include <fmt/core.h>

#include <cmath>
#include <initializer_list>

#include "core/report/derived.h"

namespace warpglass::report {
namespace {

/// What stands before and after the reason in the names of one family of metrics.
struct StallFamily {
  std::string_view prefix;
  std::string_view suffix;
};

constexpr StallFamily kStallCycles{"smsp__warps_issue_stalled_", ".sum"};
constexpr StallFamily kStallRatios{"smsp__average_warps_issue_stalled_", "_per_issue_active.ratio"};
constexpr StallFamily kStallShares{"smsp__warp_issue_stalled_", "_per_warp_active.pct"};
constexpr StallFamily kStallSamples{"smsp__pcsamp_warps_issue_stalled_", ""};

Counters by_stall_reason(const Counters& counters, StallFamily family) {
  Counters values;
  for (const auto& [name, value] : counters) {
    if (!name.starts_with(family.prefix)) continue;
    std::string_view reason = std::string_view(name).substr(family.prefix.size());
    if (!reason.ends_with(family.suffix)) continue;
    reason.remove_suffix(family.suffix.size());
    // These are parts of other reasons, or other forms of them.
    if (reason.ends_with("_not_issued") || reason.find("_pipe_l1tex") != std::string_view::npos ||
        reason.ends_with("_pipe_mio") || reason.find('.') != std::string_view::npos)
      continue;
    values.emplace(reason == "no_instructions" ? "no_instruction" : reason, value);
  }
  return values;
}

std::optional<double> first_value_of(const Counters& counters,
                                     std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto value = value_of(counters, name)) return value;
  }
  return std::nullopt;
}

/// A few instructions are issued twice, so the executed ones are only a close substitute.
std::optional<double> issued_instructions(const Counters& counters) {
  return first_value_of(counters,
                        {"smsp__issue_active.sum", "smsp__inst_issued.sum", counter::kInstructions});
}

}  // namespace

std::string stall_counter(std::string_view reason) {
  return fmt::format("{}{}{}", kStallCycles.prefix, reason, kStallCycles.suffix);
}

std::string stall_ratio(std::string_view reason) {
  return fmt::format("{}{}{}", kStallRatios.prefix, reason, kStallRatios.suffix);
}

uint64_t whole_cycles(double cycles) {
  return cycles > 0 && cycles < 0x1p63 ? static_cast<uint64_t>(std::llround(cycles)) : 0;
}

std::optional<double> measured_warp_cycles(const Counters& counters) {
  if (const auto cycles = first_value_of(counters, {"smsp__warps_active.sum", "sm__warps_active.sum"}))
    return cycles;
  const auto each = first_value_of(counters, {"smsp__average_warp_latency_per_inst_issued.ratio",
                                              "smsp__average_warps_active_per_inst_executed.ratio"});
  const auto instructions = issued_instructions(counters);
  if (each && instructions) return *each * *instructions;
  const auto warps = value_of(counters, "sm__warps_active.avg.per_cycle_active");
  const auto cycles = value_of(counters, "sm__cycles_active.avg");
  const auto sms = first_value_of(counters, {"launch__sm_count", "device__attribute_multiprocessor_count"});
  if (warps && cycles && sms) return *warps * *cycles * *sms;
  return std::nullopt;
}

std::optional<Stalls> measured_stalls(const Counters& counters) {
  const std::optional<double> all = measured_warp_cycles(counters);
  const auto part_of_all = [&](std::optional<double> parts) {
    return all && parts && *parts > 0 ? std::optional(*all / *parts) : std::nullopt;
  };
  for (const auto& [family, cycles_each] :
       {std::pair{kStallCycles, std::optional(1.0)}, std::pair{kStallRatios, issued_instructions(counters)},
        std::pair{kStallShares, part_of_all(100.0)},
        std::pair{kStallSamples, part_of_all(value_of(counters, "smsp__pcsamp_sample_count"))}}) {
    const Counters values = by_stall_reason(counters, family);
    if (values.empty() || !cycles_each) continue;
    Stalls stalls;
    for (const auto& [reason, value] : values) stalls[reason] = whole_cycles(value * *cycles_each);
    return stalls;
  }
  return std::nullopt;
}

}  // namespace warpglass::report
