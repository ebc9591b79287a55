#pragma once

#include <optional>
#include <span>

#include "core/report/compare/change.h"
#include "core/report/document/glossary.h"
#include "core/report/document/time_scale.h"

// The numeric columns that the summary's tables share with the window's.
namespace warpglass::report {

template <typename Item>
struct Metric {
  const char* title;  ///< With a line break where a narrow column needs one.
  const char* definition;
  std::optional<double> (*value)(const Item&);
  Aim aim = Aim::lower;
  CounterTerm::Unit unit = CounterTerm::Unit::count;
  bool is_detail = false;  ///< The summary leaves it out, and the window shows it only where it is not zero.
  bool is_cycles = false;  ///< It is shown on the kernel's TimeScale.

  std::optional<double> shown_value(const Item& item, const Kernel& kernel) const {
    const std::optional<double> plain = value(item);
    return plain && is_cycles ? std::optional(*plain / TimeScale(kernel).cycles_per_unit()) : plain;
  }
};

inline constexpr auto kCostDefinition =
    "The L1 and shared-memory traffic of the requests: 32 bytes per sector and 128 per wavefront.";
inline constexpr auto kSectorRatioDefinition =
    "Global sectors requested, divided by the fewest that could hold the same bytes.";
inline constexpr auto kWavefrontRatioDefinition =
    "Shared-memory wavefronts, divided by the number needed without bank conflicts.";

std::span<const Metric<Lock>> lock_metrics();
std::span<const Metric<LockTable>> lock_table_metrics();

/// The L1 hit rate of global loads alone, as a percentage.
std::optional<double> load_hit_rate(const Counters& counters);

/// "12.3 k", "1.5 KiB" or "12.5%"; empty for a missing value.
std::string short_value(CounterTerm::Unit unit, std::optional<double> value);

}  // namespace warpglass::report
