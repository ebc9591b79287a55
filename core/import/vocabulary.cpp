#include "core/import/vocabulary.h"

#include <algorithm>
#include <optional>

#include "core/base/text.h"
#include "core/ptx/names.h"
#include "core/report/compare/conditions.h"
#include "core/report/compare/pairing.h"
#include "core/report/counters.h"
#include "core/report/measured_stalls.h"

namespace warpglass::ncu {
namespace {

struct Label {
  std::string_view text;
  std::string_view metric;
};

// From the headers of the sections that ship with Nsight Compute 2026.1, and older labels of the same
// metrics.
constexpr Label kLabels[] = {
    {"L1/TEX Hit Rate", report::counter::kL1HitRate},
    {"L1 Hit Rate", report::counter::kL1HitRate},
    {"L2 Hit Rate", report::counter::kL2HitRate},
    {"Avg. Active Threads Per Warp", report::counter::kActiveLanes},
    {"Avg. Not Predicated Off Threads Per Warp",
     "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio"},
    {"Duration", report::counter::kDuration},
    {"Elapsed Cycles", "gpc__cycles_elapsed.max"},
    {"SM Active Cycles", "sm__cycles_active.avg"},
    {"SM Frequency", report::kSmFrequency},
    {"DRAM Frequency", report::kDramFrequency},
    {"Memory Frequency", report::kDramFrequency},
    {"SM [%]", report::counter::kSmThroughput},
    {"SOL L1/TEX Cache", report::counter::kL1Throughput},
    {"SOL L2 Cache", report::counter::kL2Throughput},
    {"SOL DRAM", report::counter::kDramThroughput},
    {"Warp Cycles Per Issued Instruction", "smsp__average_warp_latency_per_inst_issued.ratio"},
    {"Warp Cycles Per Executed Instruction", "smsp__average_warps_active_per_inst_executed.ratio"},
    {"Compute (SM) Throughput", report::counter::kSmThroughput},
    {"Compute (SM) [%]", report::counter::kSmThroughput},
    {"Memory Throughput", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Memory [%]", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"L1/TEX Cache Throughput", report::counter::kL1Throughput},
    {"L2 Cache Throughput", report::counter::kL2Throughput},
    {"DRAM Throughput", report::counter::kDramThroughput},
    {"Mem Busy", "gpu__compute_memory_access_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Max Bandwidth", "gpu__compute_memory_request_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Mem Pipes Busy", "sm__memory_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Executed Instructions", report::counter::kInstructions},
    {"Issued Instructions", "smsp__inst_issued.sum"},
    {"Branch Instructions", "smsp__inst_executed_op_branch.sum"},
    {"Branch Efficiency", "smsp__sass_average_branch_targets_threads_uniform.pct"},
    {"Avg. Divergent Branches", "smsp__sass_branch_targets_threads_divergent.avg"},
    {"Grid Size", "launch__grid_size"},
    {"Block Size", "launch__block_size"},
    {"Threads", "launch__thread_count"},
    {"# SMs", "launch__sm_count"},
    {"Waves Per SM", "launch__waves_per_multiprocessor"},
    {"Registers Per Thread", "launch__registers_per_thread"},
    {"Shared Memory Configuration Size", "launch__shared_mem_config_size"},
    {"Static Shared Memory Per Block", "launch__shared_mem_per_block_static"},
    {"Dynamic Shared Memory Per Block", "launch__shared_mem_per_block_dynamic"},
    {"Driver Shared Memory Per Block", "launch__shared_mem_per_block_driver"},
    {"Block Limit SM", "launch__occupancy_limit_blocks"},
    {"Block Limit Registers", "launch__occupancy_limit_registers"},
    {"Block Limit Shared Mem", "launch__occupancy_limit_shared_mem"},
    {"Block Limit Warps", "launch__occupancy_limit_warps"},
    {"Theoretical Occupancy", "sm__maximum_warps_per_active_cycle_pct"},
    {"Theoretical Active Warps per SM", "sm__maximum_warps_avg_per_active_cycle"},
    {"Achieved Occupancy", report::counter::kAchievedOccupancy},
    {"Achieved Active Warps Per SM", "sm__warps_active.avg.per_cycle_active"},
};

/// The labels of the warp state chart. Without "Stall", each spells its reason.
constexpr std::string_view kStallLabels[] = {"Stall Barrier",
                                             "Stall Branch Resolving",
                                             "Stall Dispatch Stall",
                                             "Stall Drain",
                                             "Stall GMMA",
                                             "Stall IMC Miss",
                                             "Stall LG Throttle",
                                             "Stall Long Scoreboard",
                                             "Stall Math Pipe Throttle",
                                             "Stall Membar",
                                             "Stall MIO Throttle",
                                             "Stall Misc",
                                             "Stall No Instruction",
                                             "Stall Not Selected",
                                             "Stall Short Scoreboard",
                                             "Stall Sleeping",
                                             "Stall Tex Throttle",
                                             "Stall Wait",
                                             "Selected"};

std::string stall_metric_of(std::string_view label) {
  if (label.starts_with("Stall ")) label.remove_prefix(6);
  std::string reason = lower_case(label);
  std::ranges::replace(reason, ' ', '_');
  return report::stall_ratio(reason);
}

std::string with_older_name(std::string_view metric) {
  const bool has_group = metric.find('.') < metric.find("__");  // "SM_A.TriageAC.l1tex__..."
  std::string name = !has_group && metric[0] <= 'Z' ? lower_case(metric) : std::string(metric);
  for (const std::string_view blackwell :
       {"dram__bytes_op_read", "dram__bytes_op_write", "dram__sectors_op_read", "dram__sectors_op_write"}) {
    if (name.starts_with(blackwell)) name.erase(blackwell.find("_op_"), 3);
  }
  return name;
}

/// In seconds.
std::optional<int> time_exponent(std::string_view unit) {
  if (unit.ends_with("second")) unit.remove_suffix(5);
  if (unit == "ns") return -9;
  if (unit == "us" || unit == "µs" || unit == "μs") return -6;
  if (unit == "ms") return -3;
  return unit == "s" ? std::optional(0) : std::nullopt;
}

int prefix_exponent(std::string_view unit) {
  const size_t prefix = unit.empty() ? std::string_view::npos : std::string_view("kmgtp").find(unit[0]);
  if (prefix == std::string_view::npos) return 0;
  for (const char* base : {"byte", "hz", "cycle", "sector", "request", "inst", "thread", "warp", "block"}) {
    if (unit.substr(1).starts_with(base)) return 3 * static_cast<int>(prefix + 1);
  }
  return 0;
}

/// The position of the ellipsis with which the Nsight Compute window truncates a long name.
size_t cut_in(std::string_view printed) {
  if (printed.ends_with("…")) return printed.rfind("…");
  return printed.ends_with("..") ? printed.find_last_not_of('.') + 1 : std::string_view::npos;
}

std::string_view without_parameters(std::string_view printed, bool is_cut) {
  int depth = 0;
  if (is_cut) {  // the list has lost its end, so it is the first bracket outside the template's arguments
    for (size_t at = 0; at < printed.size(); ++at) {
      depth = std::max(0, depth + int{printed[at] == '<'} - int{printed[at] == '>'});
      if (depth == 0 && at > 0 && printed[at] == '(' && printed[at - 1] != ':') return printed.substr(0, at);
    }
  } else if (printed.ends_with(')')) {
    for (size_t at = printed.size(); at-- > 0;) {
      depth += int{printed[at] == ')'} - int{printed[at] == '('};
      if (depth == 0) return printed.substr(0, at);
    }
  }
  return printed;
}

}  // namespace

bool is_metric_name(std::string_view text) {
  const auto is_part = [](char c) { return c == '.' || ptx::is_identifier_part(c); };
  return text.find('_') != std::string_view::npos && text[0] > '9' && text[0] != '_' &&
         std::ranges::all_of(text, is_part);
}

std::string_view label_starting(std::string_view line) {
  std::string_view longest;
  const auto consider = [&](std::string_view label) {
    const bool matches = line.starts_with(label) && line.substr(label.size()).starts_with(' ');
    if (matches && label.size() > longest.size()) longest = label;
  };
  for (const Label& label : kLabels) consider(label.text);
  for (const std::string_view label : kStallLabels) consider(label);
  return longest;
}

std::string counter_name(std::string_view printed, std::string_view unit) {
  if (is_metric_name(printed)) return with_older_name(printed);
  if (const size_t open = printed.rfind('('); open != std::string_view::npos && printed.ends_with(')')) {
    const std::string_view inside = printed.substr(open + 1, printed.size() - open - 2);
    if (is_metric_name(inside)) return with_older_name(inside);
  }
  const std::string lower = lower_case(printed);
  // Two sections use this label, one for a percentage of the peak and one for bytes per second.
  if (lower == "memory throughput" && unit != "%") return "dram__bytes.sum.per_second";
  for (const Label& label : kLabels) {
    if (label.text.size() == lower.size() && lower_case(label.text) == lower)
      return std::string(label.metric);
  }
  for (const std::string_view label : kStallLabels) {
    if (label.size() == lower.size() && lower_case(label) == lower) return stall_metric_of(label);
  }
  return {};
}

int unit_exponent(std::string_view unit) {
  const std::vector<std::string> parts = split(lower_case(unit), '/');
  const std::optional<int> time = time_exponent(parts[0]);
  const int above = time ? *time + 9 : prefix_exponent(parts[0]);
  return parts.size() == 1 ? above : above - time_exponent(parts[1]).value_or(prefix_exponent(parts[1]));
}

std::string kernel_name(std::string_view printed) {
  const size_t cut = cut_in(printed);
  if (printed.starts_with("_Z") && cut == std::string_view::npos) return ptx::demangled(printed).name;
  if (printed.starts_with("void ")) printed.remove_prefix(5);
  const std::string_view kept = printed.substr(0, cut_in(printed));
  printed = without_parameters(kept, cut != std::string_view::npos);
  const bool is_name_cut = cut != std::string_view::npos && printed.size() == kept.size();
  std::string name;
  while (!printed.empty()) {
    const size_t before = printed.size();
    // ncu cuts a name at its last namespaces, which can take the opening bracket with it.
    for (const std::string_view anonymous : {"(anonymous namespace)::", "<unnamed>::", "unnamed>::"}) {
      if (printed.starts_with(anonymous)) printed.remove_prefix(anonymous.size());
    }
    if (printed.size() < before) continue;
    name += printed[0];
    printed.remove_prefix(1);
  }
  if (is_name_cut) name += report::kNameCut;
  return name.empty() ? "unnamed kernel" : name;
}

}  // namespace warpglass::ncu
