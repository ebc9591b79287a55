#include "app/cli/fail_if.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/report/derived.h"
#include "core/report/document/glossary.h"

namespace warpglass::cli {
namespace {

constexpr const char* kFindings = "findings";
constexpr const char* kFootprint = "footprint_bytes";
constexpr const char* kCoalescing = "coalescing.degree_pct";

std::optional<double> value_in(const report::Kernel& kernel, const std::string& name) {
  if (name == kFindings && kernel.findings) return static_cast<double>(kernel.findings->size());
  if (name == kFootprint && kernel.footprint_bytes) return static_cast<double>(*kernel.footprint_bytes);
  if (name == kCoalescing && kernel.coalescing) return kernel.coalescing->degree_pct;
  using namespace report::counter;
  const std::optional<double> value = report::value_of(kernel.counters, name);
  // A prediction leaves these out when they are zero.
  const bool may_be_left_out =
      !kernel.measurement && (name == kMatrixLoads || name == kMatrixStores || name == kAsyncCopies);
  return may_be_left_out ? value.value_or(0) : value;
}

}  // namespace

Condition::Condition(const std::string& text) : text_(text) {
  const size_t start = std::min(text.find_first_of("<>="), text.size());
  const size_t end = std::min(text.find_first_not_of("<>=", start), text.size());
  counter_ = trimmed(std::string_view(text).substr(0, start));
  comparison_ = text.substr(start, end - start);
  limit_ = parse_real(trimmed(std::string_view(text).substr(end))).value_or(NAN);
  const std::vector<std::string> comparisons = {">", "<", ">=", "<=", "=="};
  if (!std::isfinite(limit_) || std::ranges::count(comparisons, comparison_) == 0) {
    throw InputError(fmt::format("--fail-if takes a counter, one of {} and a number, all in quotes, not '{}'",
                                 joined(comparisons, " "), text));
  }
  std::vector<std::string> names = {kFindings, kFootprint, kCoalescing};
  for (const report::CounterTerm& term : report::counter_terms()) names.emplace_back(term.name);
  if (std::ranges::count(names, counter_) == 0) {
    throw InputError(fmt::format("--fail-if: unknown counter '{}'; the counters are\n  {}", counter_,
                                 joined(names, "\n  ")));
  }
}

bool Condition::needs_addresses() const {
  return counter_ == kFindings || counter_ == kFootprint || counter_ == kCoalescing;
}

std::optional<std::string> Condition::breach_in(const report::Kernel& kernel) const {
  const std::optional<double> value = value_in(kernel, counter_);
  if (!value) return std::nullopt;
  const char relation = *value < limit_ ? '<' : (*value > limit_ ? '>' : '=');
  if (comparison_.find(relation) == std::string::npos) return std::nullopt;
  return fmt::format("--fail-if \"{}\" holds for {}: the value is {}", text_, kernel.name, *value);
}

ExitStatus judge(const report::Report& report, const std::vector<Condition>& conditions,
                 const Console& console) {
  ExitStatus status = done;
  for (const report::Kernel& kernel : report.kernels) {
    if (kernel.status != report::Status::completed) {
      console.complain(fmt::format("{} did not complete: {}", kernel.name, kernel.status));
      status = kernel_failed;
    }
    for (const Condition& condition : conditions) {
      if (const auto breach = condition.breach_in(kernel)) {
        console.complain(*breach);
        status = kernel_failed;
      }
    }
  }
  return status;
}

}  // namespace warpglass::cli
