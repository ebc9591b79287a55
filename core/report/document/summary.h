#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/report/compare/comparison.h"
#include "core/report/document/document.h"

namespace warpglass::report::document {

/// A page is the window's Summary tab or the HTML export. It has space for longer lists, and its links lead
/// to other views.
enum class Medium { terminal, page };

/// The launch against which a summary shows changes, such as a baseline.
struct Reference {
  const Report& report;
  const Kernel& kernel;
  std::string name;           ///< "Baseline"
  std::string direction;      ///< "from Baseline to Current"
  bool has_verdicts = false;  ///< Whether a change can be called better or worse.

  Change change_to(const Reading& own, const Reading& other, CounterTerm::Unit unit, Aim aim) const {
    return change_between(other, own, unit, has_verdicts ? aim : Aim::neither);
  }
};

/// The launch to summarise, and how it is shown.
struct Context {
  const Report& report;
  const Kernel& kernel;
  Medium medium = Medium::terminal;
  std::string side_name;  ///< The report's name in a comparison: "Current".
  std::optional<Reference> reference;
  std::optional<Notice> comparison;    ///< What changed, in brief.
  std::vector<size_t> selected_lines;  ///< In Kernel::lines.

  bool is_page() const { return medium == Medium::page; }
};

/// One launch at a glance: what went wrong or how long it takes, what to fix, and then its metrics.
Document launch_summary(const Context& context);

/// Every launch, for a terminal. Of a whole program, only the slowest launches and a table of its kernels.
Document report_summary(const Report& report);

/// A table for each pair of launches, with its warnings and the known reasons for a difference.
Document comparison_summary(const Report& left, const Report& right,
                            const std::vector<KernelComparison>& kernels);

/// The main traffic totals of a launch and of its reference, with their changes.
Table traffic_changes(const Kernel& kernel, const std::string& name, const Reference& reference);

/// Completes "the program ...": "exited with status 3".
std::string ending_of(const Program& program);

}  // namespace warpglass::report::document
