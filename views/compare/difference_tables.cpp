#include <fmt/core.h>

#include <cmath>

#include "core/report/derived.h"
#include "core/support/text.h"
#include "views/compare/sides.h"
#include "views/figures/parts.h"
#include "views/pages/table_parts.h"

namespace warpglass::views {
namespace {

using report::ComparedCounter;

/// It sorts by its size in points or as a share, whichever it shows.
Cell difference_cell(const ComparedCounter& compared) {
  const bool is_rate = compared.term().unit == report::CounterTerm::Unit::percent;
  const double whole =
      is_rate ? 100 : std::max({1e-9, std::abs(compared.left.value), std::abs(compared.right.value)});
  return {compared.readable_difference(), std::abs(compared.difference()) / whole,
          fmt::format("{:+}", compared.difference())};
}

Cell reading_cell(const ComparedCounter& compared, const report::Reading& reading) {
  return {report::readable_reading(compared.term().unit, reading), reading.value};
}

/// Both values and their difference; blank where a side lacks the counter.
Cell both_cell(const std::optional<report::Reading>& left, const std::optional<report::Reading>& right,
               const char* name) {
  if (!left || !right) return {.value = -1};
  const ComparedCounter compared{name, *left, *right};
  if (compared.is_idle()) return {.value = -1};
  const auto unit = compared.term().unit;
  Cell cell = difference_cell(compared);
  cell.tooltip = fmt::format("{} {}\n{} {}", report::readable_reading(unit, *left), basis_label(*left),
                             report::readable_reading(unit, *right), basis_label(*right));
  cell.text = compared.difference() == 0 ? fmt::format("both {}", number_cell(unit, left->value).text)
                                         : fmt::format("{} → {}", number_cell(unit, left->value).text,
                                                       number_cell(unit, right->value).text);
  return cell;
}

Column column_for(const char* counter) {
  const report::CounterTerm term = report::term_of(counter);
  return {std::string(term.label), std::string(term.definition)};
}

std::string doubts_note(const report::KernelComparison& comparison) {
  std::vector<std::string> lines;
  lines.reserve(comparison.mismatches.size());
  for (const report::Mismatch& mismatch : comparison.mismatches) lines.push_back(mismatch.message);
  lines.insert(lines.end(), comparison.warnings.begin(), comparison.warnings.end());
  return shortened(joined(lines, "\n"), 1200);
}

std::string_view base_name(std::string_view file) { return file.substr(file.find_last_of("/\\") + 1); }

}  // namespace

Table differences_table(const Subject& subject) {
  const std::optional<Sides> sides = sides_of(subject);
  if (!sides) return {.note = why_no_sides(subject)};
  const report::KernelComparison& comparison = sides->comparison;
  const std::vector<ComparedCounter>& counters = comparison.counters;
  Table table{.note = doubts_note(comparison)};
  add_column(table, {"Counter", "", Column::Kind::name}, counters, [](const ComparedCounter& one) {
    return Cell{.text = shortened(std::string(one.term().label), 48),
                .tooltip = fmt::format("{}\n{}", one.name, one.term().definition)};
  });
  for (size_t side = 0; side < 2; ++side) {
    const auto reading = side == 0 ? &ComparedCounter::left : &ComparedCounter::right;
    add_column(table, {sides->names[side]}, counters,
               [&](const ComparedCounter& one) { return reading_cell(one, one.*reading); });
    add_column(table, {std::string(side + 1, ' '), "How the value was arrived at.", Column::Kind::name},
               counters, [&](const ComparedCounter& one) { return Cell{basis_label(one.*reading)}; });
  }
  add_column(table, {"Difference", "The second value against the first."}, counters, difference_cell);
  add_column(table, {"May be due to", "Hover over a cell for the reasons.", Column::Kind::name}, counters,
             [&](const ComparedCounter& one) {
               std::vector<std::string> keys;
               std::vector<std::string> messages;
               for (const report::Gap& gap : comparison.gaps) {
                 if (std::ranges::count(gap.counters, one.name) == 0) continue;
                 keys.push_back(gap.label);
                 messages.push_back(gap.message);
               }
               return Cell{.text = joined(keys), .tooltip = joined(messages, "\n\n")};
             });
  return table;
}

Table line_differences_table(const Subject& subject) {
  const std::optional<Sides> sides = sides_of(subject);
  if (!sides) return {.note = why_no_sides(subject)};
  const report::Kernel& left = sides->subjects[0].kernel();
  const report::Kernel& right = sides->subjects[1].kernel();
  std::vector<std::pair<const report::Line*, const report::Line*>> lines;
  for (const report::Line& line : left.lines) {
    const auto found = std::ranges::find_if(right.lines, [&](const report::Line& other) {
      return other.line == line.line && base_name(other.file) == base_name(line.file);
    });
    if (found != right.lines.end()) lines.emplace_back(&line, &*found);
  }
  if (lines.empty()) {
    return {.note = left.lines.empty() || right.lines.empty()
                        ? "One of the two reports holds no counts by line."
                        : "The two launches have no source line in common."};
  }
  Table table{.note =
                  fmt::format("{} → {}. Hover over a cell for its basis.", sides->names[0], sides->names[1])};
  add_column(table, {"Line", "", Column::Kind::name}, lines, [&](const auto& both) {
    const size_t index = both.first - left.lines.data();
    return Cell{.text = place_label(*both.first), .value = index, .line = index};
  });
  add_column(table, {"Source", "", Column::Kind::code}, lines,
             [](const auto& both) { return Cell{std::string(report::source_text(*both.first))}; });
  for (const char* name : {report::counter::kGlobalSectors, report::counter::kWavefronts,
                           report::counter::kL2Reads, report::counter::kDramRead}) {
    add_column(table, column_for(name), lines, [&](const auto& both) {
      return both_cell(report::reading_of(subject.report, left, *both.first, name),
                       report::reading_of(*subject.against, right, *both.second, name), name);
    });
  }
  return table;
}

Table launch_differences_table(const Subject& subject) {
  if (!subject.against) return {.note = why_no_sides(subject)};
  const report::Report& left = subject.report;
  const report::Report& right = *subject.against;
  const std::vector<report::LaunchPair> pairs = report::pair_launches(left, right);
  if (pairs.empty()) return {.note = why_no_sides(subject)};
  const auto names = names_of(left, right);
  Table table{.note = fmt::format("{} → {}. With no partner: {} of the first report, and {} of the second.",
                                  names[0], names[1],
                                  report::counted(left.kernels.size() - pairs.size(), "launch"),
                                  right.kernels.size() - pairs.size())};
  add_column(table, {"Launch", "", Column::Kind::name}, pairs, [&](report::LaunchPair pair) {
    const std::string& name = left.kernels[pair.left].name;
    return Cell{fmt::format("{}: {}", pair.left + 1, shortened(name)), pair.left, name};
  });
  add_column(table, {"Not alike in", "", Column::Kind::name}, pairs, [&](report::LaunchPair pair) {
    Cell cell;
    for (const report::Mismatch& mismatch : report::mismatches_of(left, right, pair)) {
      cell.text.append(cell.text.empty() ? "" : ", ").append(mismatch.key);
      cell.tooltip.append(cell.tooltip.empty() ? "" : "\n").append(mismatch.message);
    }
    return cell;
  });
  for (const char* name :
       {report::counter::kLoadSectors, report::counter::kStoreSectors, report::counter::kL1HitRate,
        report::counter::kL2HitRate, report::counter::kDramRead, report::counter::kDramWritten}) {
    add_column(table, column_for(name), pairs, [&](report::LaunchPair pair) {
      return both_cell(report::reading_of(left, left.kernels[pair.left], name),
                       report::reading_of(right, right.kernels[pair.right], name), name);
    });
  }
  return table;
}

}  // namespace warpglass::views
