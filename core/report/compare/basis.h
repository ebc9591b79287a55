#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/report/document/glossary.h"
#include "core/report/report.h"

// How each value of a report was obtained, and how far it can be trusted.
namespace warpglass::report {

enum class Basis {
  exact,     ///< The PTX and the launch determine it.
  modelled,  ///< It also depends on the model's caches, schedule, or guess at the machine code.
  sampled,   ///< It is estimated from part of the work.
  measured,  ///< It came from a GPU.
};

std::string_view name_of(Basis basis);

bool is_sampled(const Kernel& kernel);
/// Whether it is sampled, but its requests were counted in every block.
bool has_exact_counts(const Kernel& kernel);

/// One counter of one kernel.
struct Reading {
  double value = 0;
  Basis basis = Basis::exact;
  std::optional<double> error;  ///< Plus or minus: the sampling error, or half the repeats' spread.
  bool is_unreliable = false;   ///< A measured rate of a short kernel, or one above 100%.
};

/// Also gives the sectors per request of loads and stores, which ncu may have collected alone.
std::optional<Reading> reading_of(const Report& report, const Kernel& kernel, std::string_view counter);

/// The same for one of its lines or buffers, which have no errors of their own.
std::optional<Reading> reading_of(const Report& report, const Kernel& kernel, const Traffic& part,
                                  std::string_view counter);

/// "modelled", with a question mark if the value is unreliable.
std::string basis_label(const Reading& reading);

/// "1,024 ± 12".
std::string readable_reading(CounterTerm::Unit unit, const Reading& reading);

/// The parts of a kernel that come from a trace of addresses.
enum class Part { reuse, sets, coalescing, sharing, locks };

Basis basis_of(const Report& report, const Kernel& kernel, Part part);

/// The basis, and what is modelled in a part of a measured report.
std::string basis_text(const Report& report, const Kernel& kernel, Part part);

}  // namespace warpglass::report
