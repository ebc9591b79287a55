#include "core/import/interpret.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/import/numeral.h"
#include "core/import/vocabulary.h"
#include "core/report/compare/pairing.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/measured_stalls.h"

namespace warpglass::ncu {
namespace {

using report::Counters;
using report::value_of;

constexpr size_t kMaxWarnings = 8;

/// Whether ncu prints this value as a whole number, so that "1,234" can only be in the thousands.
bool is_whole_count(const std::string& name, const PrintedValue& value) {
  const bool counts = name.ends_with(".sum") || name.starts_with("memory_") || name == "launch__grid_size" ||
                      name == "launch__block_size" || name == "launch__thread_count";
  return counts && value.minimum.empty() && unit_exponent(value.unit) == 0;
}

/// The decimal mark that a file's numbers agree on, if they show one.
std::optional<Decimal> mark_of(const Printout& printout, const std::stop_token& stop) {
  std::set<Decimal> proven;
  std::set<Decimal> implied;
  for (const PrintedLaunch& launch : printout.launches) {
    if (stop.stop_requested()) throw Cancelled();
    for (const PrintedValue& value : launch.values) {
      if (value.text.find_first_of(".,") == std::string::npos) continue;
      const Numeral numeral(value.text, 0);
      if (const auto mark = numeral.proven_mark()) proven.insert(*mark);
      if (numeral.is_ambiguous() && is_whole_count(counter_name(value.name, value.unit), value))
        implied.insert(numeral.mark_if_whole());
    }
  }
  const std::set<Decimal>& marks = proven.empty() ? implied : proven;
  return marks.size() == 1 ? std::optional(*marks.begin()) : std::nullopt;
}

std::optional<uint32_t> whole_of(std::optional<double> value) {
  return value >= 0.0 && value <= double{UINT32_MAX} ? std::optional<uint32_t>(*value) : std::nullopt;
}

/// From "(4, 2, 1)", or else from the launch's metrics. A total alone does not give the shape.
Dim3 size_from(const std::string& printed, const std::string& what, Counters& counters) {
  std::string text = printed;
  std::erase_if(text, [](char c) { return c == '(' || c == ')'; });
  const std::vector<std::string> parts = split(text, ',');
  const std::string total = fmt::format("launch__{}_size", what);
  if (const auto count = parse_unsigned(text)) counters.try_emplace(total, *count);
  Dim3 size{};
  for (size_t i = 0; i < size.size(); ++i) {
    const auto metric = value_of(counters, fmt::format("launch__{}_dim_{}", what, "xyz"[i]));
    size[i] = whole_of(parts.size() == size.size() ? parse_real(parts[i]) : metric).value_or(0);
  }
  if (std::ranges::min(size) > 0) return size;
  return value_of(counters, total) == 1.0 ? Dim3{1, 1, 1} : report::kUnknownSize;
}

report::Device device_from(const PrintedLaunch& launch, const Counters& counters) {
  report::Device device{.title = launch.device};
  for (const PrintedValue& value : launch.values) {
    if (lower_case(value.name) == kDeviceName) device.title = value.text;
  }
  device.name = device.title;
  std::string capability = launch.capability;
  std::ranges::replace(capability, ',', '.');  // a spreadsheet takes it for a number
  const auto major = whole_of(value_of(counters, "device__attribute_compute_capability_major"));
  const auto minor = whole_of(value_of(counters, "device__attribute_compute_capability_minor"));
  if (const auto number = parse_real(capability); number > 0.0 && number < 100.0) {
    device.compute_capability = fmt::format("{:.1f}", *number);
  } else if (major && minor) {
    device.compute_capability = fmt::format("{}.{}", *major, *minor);
  }
  const auto sms = value_of(counters, "device__attribute_multiprocessor_count");
  device.sm_count = whole_of(sms ? sms : value_of(counters, "launch__sm_count")).value_or(0);
  return device;
}

/// Adds the counters that a prediction has, where an equivalent counter was imported.
void add_equivalents(Counters& counters) {
  struct Equivalent {
    const char* known;
    const char* wanted;
    double factor;
  };
  static constexpr Equivalent kEquivalents[] = {
      {"dram__sectors_read.sum", report::counter::kDramRead, kSectorBytes},
      {"dram__sectors_write.sum", report::counter::kDramWritten, kSectorBytes},
      {"dram__read_bytes", report::counter::kDramRead, 1},  // these are from before Volta
      {"dram__write_bytes", report::counter::kDramWritten, 1},
      {"gpu__time_duration", report::counter::kDuration, 1},
      {"gpc__cycles_elapsed.max", report::counter::kElapsedCycles, 1},  // SMs run on their GPC's clock
      {"sm__inst_executed.sum", report::counter::kInstructions, 1},
      {"dram__throughput.avg.pct_of_peak_sustained_elapsed", report::counter::kDramThroughput, 1}};
  for (const auto& [known, wanted, factor] : kEquivalents) {
    if (const auto value = value_of(counters, known)) counters.try_emplace(wanted, factor * *value);
  }
}

/// The most detailed name that is not truncated, or else the longest.
std::string fullest_name(const PrintedLaunch& launch) {
  std::string longest;
  for (const std::string& printed : {launch.original_name, launch.demangled_name, launch.mangled_name,
                                     launch.name, launch.function_name}) {
    if (printed.empty()) continue;
    std::string name = kernel_name(printed);
    if (name.find(report::kNameCut) == std::string::npos) return name;
    if (longest.empty() || (name.size() > longest.size() && !name.starts_with("_Z")))
      longest = std::move(name);
  }
  return longest.empty() ? kernel_name("") : longest;
}

class Interpreter {
 public:
  Interpreter(const Printout& printout, std::optional<Decimal> decimal)
      : printout_(printout), decimal_(decimal) {}

  void add(const PrintedLaunch& launch) {
    report::Kernel kernel{{}, fullest_name(launch)};
    const uint64_t invocations = whole_of(Numeral(launch.invocations, 0).value(mark())).value_or(0);
    if (invocations > 0) kernel.measurement.emplace().repeats = invocations;
    for (const PrintedValue& value : launch.values) add_value(value, kernel);
    if (kernel.counters.empty()) {
      ++empty_launches_;
      return;
    }
    add_equivalents(kernel.counters);
    kernel.stalls = report::measured_stalls(kernel.counters);
    kernel.grid = size_from(launch.grid, "grid", kernel.counters);
    kernel.block = size_from(launch.block, "block", kernel.counters);
    const report::Device device = device_from(launch, kernel.counters);
    if (report_.kernels.empty()) report_.device = device;
    if (device.title != report_.device.title ||
        device.compute_capability != report_.device.compute_capability) {
      kernel.warnings.push_back(fmt::format("This launch ran on a different GPU from the first launch: {}.",
                                            report::device_label(device)));
    }
    report_.kernels.push_back(std::move(kernel));
  }

  report::Report finish() {
    const auto note_if = [&](bool holds, std::string text) {
      if (holds) report_.notes.push_back(std::move(text));
    };
    note_if(has_labels_,
            "This output has labels instead of metric names, and only the common labels are recognised. "
            "ncu's --page raw prints every counter by its name.");
    note_if(has_scaled_,
            "Values in scaled units, such as Mbyte, have only the digits that were printed. ncu's "
            "--print-units base keeps them all.");
    note_if(has_scientific_, "Values such as 1.9E+07 have only the digits that the spreadsheet kept.");
    note_if(!report_.kernels.empty() && report_.kernels[0].measurement,
            "Each kernel's counters are the averages over its launches.");
    note_if(!missing_.empty(), fmt::format("Left out {} with no value (n/a), such as {}.",
                                           report::counted(missing_.size(), "metric"),
                                           missing_.empty() ? "" : *missing_.begin()));
    note_if(empty_launches_ > 0,
            fmt::format("Left out {} with no counter.", report::counted(empty_launches_, "launch")));
    return std::move(report_);
  }

 private:
  Decimal mark() const { return decimal_.value_or(Decimal::point); }

  std::optional<double> number(const std::string& text, const PrintedValue& value) {
    const Numeral numeral(text, unit_exponent(value.unit));
    if (numeral.is_ambiguous() && !decimal_) {
      throw AmbiguousNumber(
          fmt::format("{}:{}: '{}' for {} is ambiguous: its separator may mark thousands or decimals, and "
                      "the other numbers do not settle it",
                      printout_.file(), value.line + 1, text, value.name));
    }
    has_scientific_ |= numeral.is_number() && numeral.is_scientific();
    return numeral.value(numeral.proven_mark().value_or(mark()));
  }

  void add_value(const PrintedValue& value, report::Kernel& kernel) {
    const std::string name = counter_name(value.name, value.unit);
    has_labels_ |= !is_metric_name(value.name) && !name.empty() && !value.name.ends_with(')');
    if (name.empty() || kernel.counters.contains(name)) return;
    const std::optional<double> read = number(value.text, value);
    if (!read) return leave_out(name, value, kernel);
    kernel.counters[name] = *read;
    has_scaled_ |= unit_exponent(value.unit) != 0;
    if (!kernel.measurement) return;
    const std::optional<double> minimum = number(value.minimum, value);
    const std::optional<double> maximum = number(value.maximum, value);
    if (minimum && maximum > minimum) kernel.measurement->spread[name] = *maximum - *minimum;
  }

  void leave_out(const std::string& name, const PrintedValue& value, report::Kernel& kernel) {
    constexpr size_t kMaxShownBytes = 40;
    if (lower_case(value.text).ends_with("n/a")) missing_.insert(name);
    // Metrics with no suffix may be text; a spreadsheet turns others into dates.
    const bool is_damaged = name.find('.') != std::string::npos &&
                            value.text.find_first_of("0123456789#") != std::string::npos &&
                            !value.text.starts_with('(');
    if (!is_damaged || kernel.warnings.size() >= kMaxWarnings) return;
    kernel.warnings.push_back(fmt::format("Left out {}, since '{}' on line {} is not a number.", name,
                                          value.text.substr(0, kMaxShownBytes), value.line + 1));
  }

  const Printout& printout_;
  std::optional<Decimal> decimal_;
  report::Report report_{.origin = report::Origin::imported};
  std::set<std::string> missing_;
  size_t empty_launches_ = 0;
  bool has_labels_ = false;
  bool has_scaled_ = false;
  bool has_scientific_ = false;
};

}  // namespace

report::Report interpret(const Printout& printout, std::optional<Decimal> decimal,
                         const std::stop_token& stop) {
  Interpreter interpreter(printout, decimal ? decimal : mark_of(printout, stop));
  for (const PrintedLaunch& launch : printout.launches) {
    if (stop.stop_requested()) throw Cancelled();
    interpreter.add(launch);
  }
  return interpreter.finish();
}

}  // namespace warpglass::ncu
