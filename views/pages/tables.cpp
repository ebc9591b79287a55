#include "views/pages/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/report/basis.h"
#include "core/report/derived.h"
#include "core/report/glossary.h"
#include "core/report/readable.h"
#include "views/absence.h"
#include "views/pages/table_parts.h"

namespace warpglass::views {
namespace {

using report::Counters;
using Kind = Column::Kind;
using Unit = report::CounterTerm::Unit;
namespace counter = report::counter;

/// A figure that lines and buffers both have.
struct Measure {
  const char* title;
  const char* definition;
  Unit unit;
  std::optional<double> (*value)(const Counters&);
};

std::optional<double> above_zero(std::optional<double> value) { return value > 0.0 ? value : std::nullopt; }

constexpr std::array<Measure, 8> kMeasures = {{
    {"Requests", "Global and shared requests: one for each warp that runs a memory instruction.", Unit::count,
     [](const Counters& all) {
       return above_zero(report::global_requests(all).value_or(0) + report::shared_requests(all).value_or(0));
     }},
    {"Sectors\n÷ ideal", "Global sectors requested, over the fewest that could hold the same bytes.",
     Unit::ratio,
     [](const Counters& all) {
       return report::ratio_of(all, counter::kGlobalSectors, counter::kIdealGlobalSectors);
     }},
    {"Wavefronts\n÷ ideal", "Passes over the shared-memory banks, over those needed with no conflict.",
     Unit::ratio,
     [](const Counters& all) {
       return report::ratio_of(all, counter::kWavefronts, counter::kIdealWavefronts);
     }},
    {"L1 load\nhits", "Of the sectors of global loads, those that hit in L1.", Unit::percent,
     [](const Counters& all) -> std::optional<double> {
       const auto share = report::ratio_of(all, counter::kLoadHits, counter::kLoadSectors);
       return share ? std::optional(100 * *share) : std::nullopt;
     }},
    {"L2\nread", "Bytes read from L2.", Unit::bytes,
     [](const Counters& all) { return above_zero(report::flow_at_l2(all).read_bytes); }},
    {"L2\nwritten", "Bytes written to L2.", Unit::bytes,
     [](const Counters& all) { return above_zero(report::flow_at_l2(all).written_bytes); }},
    {"DRAM\nread", "Bytes that L2 fetched from DRAM.", Unit::bytes,
     [](const Counters& all) { return above_zero(report::flow_at_dram(all).read_bytes); }},
    {"Divergent\nbranches", "Times that a warp's lanes went different ways at a branch.", Unit::count,
     [](const Counters& all) { return above_zero(report::value_of(all, counter::kDivergentBranches)); }},
}};

template <typename Item>
void add_traffic_columns(Table& table, const std::vector<Item>& items) {
  double most = 0;
  for (const Item& item : items) most = std::max(most, report::cost_bytes(item.counters));
  const Column cost{"Cost",
                    "What the requests take of L1 and shared memory: 32 bytes a sector and 128 a wavefront. "
                    "The orange part is beyond the ideal.",
                    Kind::bar};
  add_column(table, cost, items, [&](const Item& item) -> Cell {
    const double bytes = report::cost_bytes(item.counters);
    if (bytes <= 0) return {.value = 0};
    const double excess = std::min(bytes, report::excess_bytes(item.counters));
    return {report::readable_bytes(bytes), bytes, report::readable_bytes(excess) + " beyond the ideal",
            bytes / most, excess / most};
  });
  for (const Measure& measure : kMeasures) {
    add_column(table, {measure.title, measure.definition}, items,
               [&](const Item& item) { return number_cell(measure.unit, measure.value(item.counters)); });
  }
}

/// What a reader must know of the figures of lines and buffers.
std::string basis_note(const Subject& subject) {
  const report::Kernel& kernel = subject.kernel();
  if (!report::is_sampled(kernel)) return fmt::format("These values are {}.", subject.report.origin);
  return fmt::format("Sampled from {} of the work. Counters has the errors of the kernel's totals.",
                     report::readable_percent(100 * kernel.sampled_fraction.value_or(1)));
}

std::string note_of(const Subject& subject, size_t rows, uint64_t cut, const std::string& noun) {
  if (cut > 0)
    return fmt::format("{} left out. {}", report::counted(cut, "cheaper " + noun), basis_note(subject));
  if (rows > 0) return basis_note(subject);
  if (subject.kernel().reuse) return fmt::format("This launch has no memory traffic to show by {}.", noun);
  return why_absent(subject, fmt::format("counts by {}", noun));
}

}  // namespace

Table lines_table(const Subject& subject) {
  using report::Line;
  const auto& lines = subject.kernel().lines;
  Table table{.note = note_of(subject, lines.size(), subject.kernel().lines_cut, "line")};
  const bool is_one_file = std::ranges::adjacent_find(lines, std::not_equal_to{}, &Line::file) == lines.end();
  add_column(table, {"Line", "The source line.", Kind::name}, lines, [&](const Line& line) {
    return Cell{is_one_file ? std::to_string(line.line) : report::readable_place(line.file, line.line),
                static_cast<double>(&line - lines.data()), line.file};
  });
  add_column(table, {"Source", "", Kind::code}, lines, [](const Line& line) {
    const std::string text(report::source_text(line));
    return Cell{.text = text, .tooltip = text};
  });
  add_column(table, {"Data", "Marks lines whose addresses or branches depend on loaded values.", Kind::name},
             lines, [](const Line& line) {
               return line.data_dependent ? Cell{.text = "◆", .tooltip = "Depends on loaded values"} : Cell{};
             });
  add_traffic_columns(table, lines);
  return table;
}

Table buffers_table(const Subject& subject) {
  using report::Buffer;
  const auto& buffers = subject.kernel().buffers;
  Table table{.note = note_of(subject, buffers.size(), subject.kernel().buffers_cut, "buffer")};
  add_column(table, {"Buffer", "", Kind::code}, buffers,
             [](const Buffer& buffer) { return Cell{buffer.name}; });
  add_column(table, {"Size", "An auto buffer reaches to the last byte that was touched."}, buffers,
             [](const Buffer& buffer) {
               Cell cell = number_cell(Unit::bytes, static_cast<double>(buffer.bytes));
               if (buffer.is_auto) cell.text = "auto, " + cell.text;
               return cell;
             });
  add_column(table, {"Footprint", "32 bytes for each distinct sector touched."}, buffers,
             [](const Buffer& buffer) {
               return number_cell(Unit::bytes, static_cast<double>(buffer.footprint_bytes));
             });
  add_traffic_columns(table, buffers);
  return table;
}

Table counters_table(const Subject& subject) {
  const Counters& counters = subject.kernel().counters;
  std::vector<report::CounterTerm> terms;
  for (const report::CounterTerm& term : report::counter_terms()) {
    if (counters.contains(term.name)) terms.push_back(term);
  }
  for (const auto& [name, value] : counters) {
    if (std::ranges::count(report::counter_terms(), name, &report::CounterTerm::name) == 0) {
      terms.push_back(report::term_of(name));
    }
  }
  Table table{.note = terms.empty() ? "This report holds no counters."
                                    : fmt::format("These values are {}.", subject.report.origin)};
  if (const auto& sampling = subject.kernel().sampling) table.note += " Sampled: " + sampling->method;
  const auto reading_of = [&](const report::CounterTerm& term) {
    return *report::reading_of(subject.report, subject.kernel(), term.name);
  };
  add_column(table, {"Counter", "", Kind::name}, terms, [](const report::CounterTerm& term) {
    return Cell{.text = std::string(term.label == term.name ? "" : term.label),
                .tooltip = std::string(term.definition)};
  });
  add_column(table, {"Value", "± is a sample's estimated error, or half the spread of repeated runs."}, terms,
             [&](const report::CounterTerm& term) {
               const report::Reading reading = reading_of(term);
               return Cell{report::readable_reading(term.unit, reading), reading.value};
             });
  const Column basis{"Basis",
                     "Exact figures follow from addresses alone; modelled ones also depend on the model.",
                     Kind::name};
  add_column(table, basis, terms, [&](const report::CounterTerm& term) {
    const report::Reading reading = reading_of(term);
    return Cell{
        fmt::format("{}{}", report::name_of(reading.basis), reading.is_unreliable ? ", unreliable" : "")};
  });
  add_column(table, {"Name in Nsight Compute", "", Kind::code}, terms,
             [](const report::CounterTerm& term) { return Cell{std::string(term.name)}; });
  return table;
}

}  // namespace warpglass::views
