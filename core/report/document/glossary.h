#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/report/report.h"

namespace warpglass::report {

/// A counter's label and definition.
struct CounterTerm {
  enum class Unit { count, bytes, percent, ratio, nanoseconds };

  std::string_view name;
  std::string_view label;
  std::string_view definition;
  Unit unit = Unit::count;
};

/// The counters that a prediction holds: time first, and then in the order of the memory system.
std::span<const CounterTerm> counter_terms();

using counter::kDuration;

// Counters of Nsight Compute's that no prediction holds.
inline constexpr auto kLoadSectorsPerRequest =
    "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio";
inline constexpr auto kStoreSectorsPerRequest =
    "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_st.ratio";

/// The term for any counter. One that the glossary lacks is its own label, and refers to `name`.
CounterTerm term_of(std::string_view name);

/// A counter's value with its unit, every digit of a count kept.
std::string readable_value(CounterTerm::Unit unit, double value);

/// Why a warp in that state does not issue: "waiting at a barrier". Empty for a reason that is not known.
std::string_view stall_meaning(std::string_view reason);

/// One category of a breakdown, such as a cause of misses.
template <typename Whole>
struct PartTerm {
  uint64_t Whole::* count;
  std::string_view key;
  std::string_view definition;
};

template <typename Whole, size_t N>
double total_of(const Whole& whole, const std::array<PartTerm<Whole>, N>& parts) {
  double total = 0;
  for (const PartTerm<Whole>& part : parts) total += static_cast<double>(whole.*part.count);
  return total;
}

inline constexpr std::array<PartTerm<MissCauses>, 5> kMissCauses = {{
    {&MissCauses::compulsory, "compulsory", "The line was touched for the first time."},
    {&MissCauses::capacity, "capacity", "A fully associative cache of this size would have missed too."},
    {&MissCauses::conflict, "conflict", "A fully associative cache of this size would have hit."},
    {&MissCauses::sector, "sector", "The line was there, but not the sector."},
    {&MissCauses::bypass, "bypass",
     "This access or the line's last one bypassed the cache, or asked for early eviction."},
}};

inline constexpr std::array<PartTerm<SharingClasses>, 5> kSharingClasses = {{
    {&SharingClasses::first_touch, "first_touch", "Nobody had touched the sector."},
    {&SharingClasses::same_warp, "same_warp", "This warp touched the sector last."},
    {&SharingClasses::same_block, "same_block", "Another warp of this block touched the sector last."},
    {&SharingClasses::other_block, "other_block", "Another block touched the sector last."},
    {&SharingClasses::earlier_kernel, "earlier_kernel", "An earlier launch touched the sector last."},
}};

}  // namespace warpglass::report
