#include <fmt/core.h>

#include <cmath>

#include "core/base/text.h"
#include "core/report/derived.h"
#include "views/figures/compare/sides.h"
#include "views/figures/pages/program.h"
#include "views/figures/pages/table_parts.h"
#include "views/figures/parts.h"
#include "views/selection/line_match.h"

namespace warpglass::views {
namespace {

using report::ComparedCounter;

/// It sorts by its size in points or as a share, whichever it shows.
Cell difference_cell(const ComparedCounter& compared) {
  const Change change = compared.change();
  return {change.text, std::abs(change.share), fmt::format("{:+}", change.amount)};
}

Cell reading_cell(const ComparedCounter& compared, const report::Reading& reading) {
  return {.text = report::readable_reading(compared.term().unit, reading),
          .value = reading.value,
          .exact = reading.value};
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
  std::string title(term.label);
  if (const size_t space = title.rfind(' '); space != std::string::npos) title[space] = '\n';
  return {title, std::string(term.definition)};
}

std::string doubts_note(const report::KernelComparison& comparison) {
  std::vector<std::string> lines;
  lines.reserve(comparison.mismatches.size());
  for (const report::Mismatch& mismatch : comparison.mismatches) lines.push_back(mismatch.message);
  lines.insert(lines.end(), comparison.warnings.begin(), comparison.warnings.end());
  return shortened(joined(lines, "\n"), 1200);
}

}  // namespace

Table differences_table(const Subject& subject) {
  const std::optional<Sides> sides = sides_of(subject);
  if (!sides) return {.note = why_no_sides(subject)};
  const report::KernelComparison& comparison = sides->comparison;
  const std::vector<ComparedCounter>& counters = comparison.counters;
  Table table{.note = doubts_note(comparison)};
  add_column(
      table,
      {"Counter", "Hover over one for its definition. Those that differ come first.", Column::Kind::name},
      counters, [](const ComparedCounter& one) {
        return Cell{.text = shortened(std::string(one.term().label), 48),
                    .tooltip = fmt::format("{}\n{}", one.name, one.term().definition)};
      });
  for (size_t side = 0; side < 2; ++side) {
    const auto reading = side == 0 ? &ComparedCounter::left : &ComparedCounter::right;
    add_column(
        table,
        {sides->names[side], "± is the estimated sampling error, or half the spread of repeated runs."},
        counters, [&](const ComparedCounter& one) { return reading_cell(one, one.*reading); });
    add_column(table, {sides->names[side] + "\nbasis", "How the value was obtained.", Column::Kind::name},
               counters, [&](const ComparedCounter& one) { return Cell{basis_label(one.*reading)}; });
  }
  add_column(table, {"Difference", "The second value relative to the first."}, counters,
             [&](const ComparedCounter& one) {
               const Change change = sides->change_of(one);
               table.about_rows.push_back({.rank = change.amount != 0 ? 1.0 : 0.0});
               Cell cell = difference_cell(one);
               cell.text = change.in_words();
               cell.verdict = change.verdict;
               return cell;
             });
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
  const report::Kernel& own = sides->subjects[sides->own].kernel();
  const report::Kernel& other = sides->subjects[1 - sides->own].kernel();
  const LineMatches matches = match_lines(own, other);
  std::vector<size_t> lines;
  for (size_t i = 0; i < matches.size(); ++i) {
    if (matches[i]) lines.push_back(i);
  }
  if (lines.empty()) {
    return {
        .note =
            own.lines.empty() || other.lines.empty()
                ? "One of the two reports holds no counts by line. A prediction has them, and so "
                  "does a measurement with a trace."
                : "The two launches have no source line in common. The Lines tab lists the lines of both."};
  }
  Table table{.note =
                  fmt::format("{} → {}. Hover over a cell for its basis.", sides->names[0], sides->names[1])};
  for (const size_t line : lines) table.about_rows.push_back({{line}});
  add_column(table,
             {"Line", "Lines are paired by file and text, so they are followed through an edit.",
              Column::Kind::name},
             lines, [&](size_t line) { return Cell{location_label(own.lines[line]), line}; });
  add_column(table, {"Source", "The line's text.", Column::Kind::code}, lines, [&](size_t line) {
    const std::string text(report::source_text(own.lines[line]));
    return Cell{.text = text, .tooltip = text};
  });
  for (const char* name : {report::counter::kGlobalSectors, report::counter::kWavefronts,
                           report::counter::kL2Reads, report::counter::kDramRead}) {
    add_column(table, column_for(name), lines, [&](size_t line) {
      const auto reading = [&](size_t side) {
        const Subject& one = sides->subjects[side];
        return report::reading_of(one.report, one.kernel(),
                                  one.kernel().lines[side == sides->own ? line : *matches[line]], name);
      };
      return both_cell(reading(0), reading(1), name);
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
  const auto names = names_of(subject);
  const bool is_second = is_later(subject);
  Table table{.note = fmt::format("{} → {}.", names[is_second ? 1 : 0], names[is_second ? 0 : 1])};
  for (size_t side = 0; side < 2; ++side) {
    const size_t alone = (side == 0 ? left : right).kernels.size() - pairs.size();
    if (alone > 0)
      table.note += fmt::format(" {} has {}.", names[side], report::counted(alone, "unpaired launch"));
  }
  for (const report::LaunchPair pair : pairs) table.about_rows.push_back({{.kernel = pair.left}});
  add_column(table, {"Launch", "Launches are paired by name and order.", Column::Kind::name}, pairs,
             [&](report::LaunchPair pair) {
               const std::string& name = left.kernels[pair.left].name;
               return Cell{fmt::format("{}: {}", launch_number(left, pair.left), shortened(name)), pair.left,
                           name};
             });
  add_column(table, {"Differs in", "What differs between the two launches.", Column::Kind::name}, pairs,
             [&](report::LaunchPair pair) {
               Cell cell;
               for (const report::Mismatch& mismatch : report::mismatches_of(left, right, pair)) {
                 cell.text.append(cell.text.empty() ? "" : ", ").append(mismatch.key);
                 cell.tooltip.append(cell.tooltip.empty() ? "" : "\n").append(mismatch.message);
               }
               return cell;
             });
  for (const char* name :
       {report::counter::kDuration, report::counter::kLoadSectors, report::counter::kStoreSectors,
        report::counter::kL1HitRate, report::counter::kL2HitRate, report::counter::kDramRead,
        report::counter::kDramWritten}) {
    add_column(table, column_for(name), pairs, [&](report::LaunchPair pair) {
      const auto own = report::reading_of(left, left.kernels[pair.left], name);
      const auto other = report::reading_of(right, right.kernels[pair.right], name);
      return is_second ? both_cell(other, own, name) : both_cell(own, other, name);
    });
  }
  return table;
}

}  // namespace warpglass::views
