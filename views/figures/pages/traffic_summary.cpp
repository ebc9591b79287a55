#include "views/figures/pages/traffic_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/report/compare/basis.h"
#include "core/report/derived.h"
#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"
#include "views/figures/pages/html.h"

namespace warpglass::views {
namespace {

using report::Counters;
using report::Kernel;
using Unit = report::CounterTerm::Unit;

/// A sum of counters, so that the same sum of their errors is its error.
struct Total {
  const char* name;
  const char* definition;
  Unit unit;
  std::optional<double> (*of)(const Counters&);
};

template <report::Flow (*kFlow)(const Counters&)>
std::optional<double> both_ways(const Counters& counters) {
  const auto [read, written] = kFlow(counters);
  return read || written ? std::optional(read.value_or(0) + written.value_or(0)) : std::nullopt;
}

constexpr Total kGlobalTotal{"Global requests", "One for each warp that runs a global load, store or atomic.",
                             Unit::count, report::global_requests};
constexpr Total kSharedTotal{"Shared requests", "One for each warp that runs a shared-memory instruction.",
                             Unit::count, report::shared_requests};
constexpr Total kL1Total{"L1", "32 bytes for each sector that global and local requests ask of L1.",
                         Unit::bytes, both_ways<report::flow_at_l1>};
constexpr Total kL2Total{"L2", "Bytes that the SMs read from L2, write to it or update atomically.",
                         Unit::bytes, both_ways<report::flow_at_l2>};
constexpr Total kDramTotal{"DRAM", "Bytes that L2 fetches, and writes back while the kernel runs.",
                           Unit::bytes, both_ways<report::flow_at_dram>};
constexpr Total kWavefrontTotal{
    "Shared wavefronts", "Passes over the shared-memory banks.", Unit::count,
    [](const Counters& all) { return report::value_of(all, report::counter::kWavefronts); }};

std::optional<report::Reading> read_total(const Total& total, const Kernel& kernel) {
  const std::optional<double> value = total.of(kernel.counters);
  if (!value) return std::nullopt;
  return report::Reading{.value = *value,
                         .error = kernel.sampling ? total.of(kernel.sampling->errors) : std::nullopt};
}

std::string short_value(Unit unit, double value) {
  return unit == Unit::bytes ? report::readable_bytes(value) : report::readable_count(value);
}

/// Empty unless both reports have it.
Change total_change(const Total& total, const Kernel& kernel, const Counterpart& counterpart) {
  const auto own = read_total(total, kernel);
  const auto other = read_total(total, counterpart.kernel());
  Aim aim = &total == &kSharedTotal ? Aim::neither : Aim::lower;
  if (&total == &kWavefrontTotal) aim = counterpart.sides().aim_for(report::counter::kWavefronts);
  return own && other ? counterpart.change(*own, *other, total.unit, aim) : Change{};
}

/// One box of the row of traffic.
class Tile {
 public:
  Tile(const Total& total, const Kernel& kernel, const std::optional<Counterpart>& counterpart) {
    const auto reading = read_total(total, kernel);
    const std::string exact = reading ? report::readable_value(Unit::count, reading->value) : "Not collected";
    markup_ = html::defined(
        fmt::format("{}<br><span style='font-size:20px; font-weight:600'>{}</span>", html::faint(total.name),
                    reading ? short_value(total.unit, reading->value) : "–"),
        fmt::format("{}{}\n{}", exact, reading && total.unit == Unit::bytes ? " bytes" : "",
                    total.definition));
    if (reading && reading->error > 0.0) {
      add_markup(html::faint("± " + short_value(total.unit, std::ceil(*reading->error))),
                 "The estimated error of the sample.");
    }
    const Change change = counterpart ? total_change(total, kernel, *counterpart) : Change{};
    if (change.text.empty()) return;
    const std::string definition = fmt::format("The change {}.", counterpart->direction());
    add_markup(html::change(change), definition);
    add_markup(html::faint(fmt::format("{}: {}", counterpart->name(),
                                       short_value(total.unit, *total.of(counterpart->kernel().counters)))),
               definition);
  }

  void add(const std::string& text, std::string_view definition) {
    add_markup(html::escaped(text), definition);
  }

  void add_markup(const std::string& markup, std::string_view definition) {
    markup_.append("<br>").append(html::defined(markup, definition));
  }

  std::string markup() const {
    return fmt::format("<td width='19%' valign='top' bgcolor='{}' style='padding:7px 8px'>{}</td>",
                       css(colour::kPanel), markup_);
  }

 private:
  std::string markup_;
};

std::string flow_tile(const Total& total, const report::Flow& flow, const char* hit_rate,
                      const Subject& subject, const std::optional<Counterpart>& counterpart) {
  Tile tile(total, subject.kernel(), counterpart);
  if (flow.read_bytes) tile.add(report::readable_bytes(*flow.read_bytes) + " read", total.definition);
  if (flow.written_bytes)
    tile.add(report::readable_bytes(*flow.written_bytes) + " written", total.definition);
  const auto rate = hit_rate ? report::reading_of(subject.report, subject.kernel(), hit_rate) : std::nullopt;
  if (!rate) return tile.markup();
  tile.add(fmt::format("{} hit{}", report::readable_reading(Unit::percent, *rate),
                       rate->is_unreliable ? " (unreliable)" : ""),
           fmt::format("{}\n{}", report::term_of(hit_rate).definition, hit_rate));
  const auto other = counterpart
                         ? report::reading_of(counterpart->subject().report, counterpart->kernel(), hit_rate)
                         : std::nullopt;
  if (other && other->value != rate->value) {
    tile.add_markup(html::change(counterpart->change(*rate, *other, Unit::percent,
                                                     counterpart->sides().aim_for(hit_rate))),
                    fmt::format("The change of the hit rate {}.\n{}: {}", counterpart->direction(),
                                counterpart->name(), report::readable_reading(Unit::percent, *other)));
  }
  return tile.markup();
}

std::string global_tile(const Kernel& kernel, const std::optional<Counterpart>& counterpart) {
  using namespace report::counter;
  Tile tile(kGlobalTotal, kernel, counterpart);
  if (const auto ratio = report::ratio_of(kernel.counters, kGlobalSectors, kIdealGlobalSectors)) {
    tile.add(report::readable_count(*ratio) + "× ideal sectors",
             "The 32-byte sectors requested, over the fewest that could hold the same bytes.");
  }
  if (kernel.footprint_bytes) {
    tile.add(report::readable_bytes(static_cast<double>(*kernel.footprint_bytes)) + " footprint",
             "32 bytes for each distinct global sector touched.");
  }
  return tile.markup();
}

std::string shared_tile(const Kernel& kernel, const std::optional<Counterpart>& counterpart) {
  using namespace report::counter;
  Tile tile(kSharedTotal, kernel, counterpart);
  if (const auto ratio = report::ratio_of(kernel.counters, kWavefronts, kIdealWavefronts)) {
    tile.add(report::readable_count(*report::value_of(kernel.counters, kWavefronts)) + " wavefronts",
             report::term_of(kWavefronts).definition);
    tile.add(report::readable_count(*ratio) + "× the ideal",
             "Wavefronts, over those needed with no bank conflict.");
  }
  return tile.markup();
}

std::string traffic_basis(const Subject& subject) {
  if (subject.report.origin != report::Origin::predicted)
    return "Measured. A dash marks counters that were not collected.";
  if (report::is_sampled(subject.kernel()))
    return "Sampled. The Counters view has each figure's estimated error.";
  return "Hits, L2 and DRAM are modelled. The Counters view says which figures are exact.";
}

std::string misses_row(CacheLevel level, const Kernel& kernel,
                       const std::optional<Counterpart>& counterpart) {
  const report::MissCauses& causes = at_level(*kernel.misses, level);
  const double total = report::total_of(causes, report::kMissCauses);
  std::string bar;
  std::string counts;
  for (size_t i = 0; i < report::kMissCauses.size(); ++i) {
    const auto& term = report::kMissCauses[i];
    const uint64_t count = causes.*term.count;
    std::string cell = count > 0 ? report::with_commas(count) : html::faint("0");
    std::string definition = fmt::format("{}: {} in {}\n{}", report::readable_name(term.key),
                                         report::counted(count, "miss"), name_of(level), term.definition);
    if (counterpart && counterpart->kernel().misses) {
      const uint64_t other = at_level(*counterpart->kernel().misses, level).*term.count;
      if (other != count)
        cell += "<br>" + html::change(counterpart->change(count, other, Unit::count, Aim::lower));
      definition += fmt::format("\n{}: {}", counterpart->name(), report::with_commas(other));
    }
    counts += fmt::format("<td align='right' valign='middle'>{}</td>", html::defined(cell, definition));
    if (count == 0) continue;
    bar += fmt::format("<td width='{:.1f}%' bgcolor='{}' style='font-size:10px'>{}</td>",
                       100 * static_cast<double>(count) / total, css(colour::kMisses[i]),
                       html::defined("&nbsp;", definition));
  }
  if (!bar.empty()) bar = "<table width='100%' cellspacing='0' cellpadding='0'><tr>" + bar + "</tr></table>";
  return fmt::format("<tr><td valign='middle'><b>{}</b></td><td valign='middle'>{}</td>{}</tr>",
                     name_of(level), bar, counts);
}

}  // namespace

std::string heading_for(const Kernel& kernel, std::string_view key, std::string title) {
  if (kernel.measurement && std::ranges::count(kernel.measurement->modelled, key) > 0)
    title += ", modelled from measured addresses";
  return html::heading(title);
}

std::string traffic_part(const Subject& subject, const std::optional<Counterpart>& counterpart) {
  using namespace report::counter;
  const Kernel& kernel = subject.kernel();
  const std::string arrow = "<td valign='middle' style='padding:0 2px'>" + html::faint("→") + "</td>";
  return html::heading("Traffic") + "<table width='100%' cellspacing='0' style='margin-top:6px'><tr>" +
         global_tile(kernel, counterpart) + arrow +
         flow_tile(kL1Total, report::flow_at_l1(kernel.counters), kL1HitRate, subject, counterpart) + arrow +
         flow_tile(kL2Total, report::flow_at_l2(kernel.counters), kL2HitRate, subject, counterpart) + arrow +
         flow_tile(kDramTotal, report::flow_at_dram(kernel.counters), nullptr, subject, counterpart) +
         "<td style='padding:0 4px'>&nbsp;</td>" + shared_tile(kernel, counterpart) +
         "</tr></table><p style='margin:4px 0'>" + html::faint(traffic_basis(subject)) + "</p>";
}

std::string misses_part(const Kernel& kernel, const std::optional<Counterpart>& counterpart) {
  if (!kernel.misses) return {};
  std::string header =
      fmt::format("<tr><td width='4%'></td><td width='21%'>{}</td>",
                  html::defined(html::faint("In line accesses"),
                                "Accesses to a 128-byte line that lacked at least one sector."));
  for (size_t i = 0; i < report::kMissCauses.size(); ++i) {
    const auto& term = report::kMissCauses[i];
    header += fmt::format("<td width='15%' align='right'><span style='color:{}'>■</span> {}</td>",
                          css(colour::kMisses[i]),
                          html::defined(html::faint(report::readable_name(term.key)), term.definition));
  }
  return heading_for(kernel, "misses", "Misses by cause") +
         "<table width='100%' cellspacing='0' cellpadding='2'>" + header + "</tr>" +
         misses_row(CacheLevel::l1, kernel, counterpart) + misses_row(CacheLevel::l2, kernel, counterpart) +
         "</table>";
}

std::string headline_changes(const Kernel& kernel, const Counterpart& counterpart) {
  const Sides& sides = counterpart.sides();
  html::Grid grid("<>><", {"", counterpart.name(), sides.names[sides.own], ""});
  size_t rows = 0;
  for (const Total* total : {&kL1Total, &kL2Total, &kDramTotal, &kWavefrontTotal}) {
    const Change change = total_change(*total, kernel, counterpart);
    if (change.text.empty() || (change.amount == 0 && total->of(kernel.counters) == 0.0)) continue;
    grid.add({html::defined(total->name, total->definition),
              short_value(total->unit, *total->of(counterpart.kernel().counters)),
              "<b>" + short_value(total->unit, *total->of(kernel.counters)) + "</b>", html::change(change)});
    ++rows;
  }
  return rows > 0 ? grid.markup(rows, "total") : "";
}

}  // namespace warpglass::views
