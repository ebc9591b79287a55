#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/figures/catalogue.h"
#include "views/figures/compare/counterpart.h"
#include "views/figures/culprits.h"
#include "views/figures/parts.h"
#include "views/figures/sets_verdict.h"
#include "views/figures/time_marks.h"
#include "views/selection/absence.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

using report::with_commas;

enum class SetMetric { departure, conflicts, accesses, misses };

/// The tables that the user's choices pick.
struct Shown {
  const report::Sets& sets;
  const report::Heatmap& map;
  bool by_time = true;
  SetMetric colours = SetMetric::departure;  ///< A departure is that of the accesses.
  const report::Kernel& kernel;
  CacheLevel level = CacheLevel::l2;
  std::optional<Cycles> time;  ///< Narrows the bars beside a map by time.

  const char* metric() const {
    if (colours == SetMetric::conflicts) return "conflict misses";
    return colours == SetMetric::misses ? "misses" : "accesses";
  }
  /// Conflict misses are empty if there are none, or if they are not known.
  template <typename Table>
  const auto& counts_in(const Table& table) const {
    static const decltype(Table::misses) none;
    if (colours == SetMetric::conflicts) return table.conflicts ? *table.conflicts : none;
    return colours == SetMetric::misses ? table.misses : table.accesses;
  }
  const std::vector<uint64_t>& totals() const { return counts_in(sets); }
  const std::vector<std::vector<uint64_t>>& cells() const { return counts_in(map); }
  size_t columns() const { return cells().empty() ? 0 : cells().front().size(); }
  size_t groups() const { return (totals().size() + sets.sets_per_group - 1) / sets.sets_per_group; }

  std::span<const uint64_t> totals_in(size_t group) const {
    const size_t first = group * sets.sets_per_group;
    return std::span(totals()).subspan(first, std::min<size_t>(sets.sets_per_group, totals().size() - first));
  }

  uint64_t busiest_in(size_t group) const { return std::ranges::max(totals_in(group)); }

  /// The whole group's count in the selected time range, or else that of its busiest set over the run.
  uint64_t bar_of(size_t group) const {
    if (!time) return busiest_in(group);
    const auto [from, to] = columns_in(map, *time);
    return std::accumulate(cells()[group].begin() + from, cells()[group].begin() + to, uint64_t{0});
  }

  Range rows_of(size_t group) const {
    const auto first = static_cast<double>(group * sets.sets_per_group);
    return {first, first + static_cast<double>(totals_in(group).size())};
  }
};

Shown shown_sets(const report::Kernel& kernel, const Choices& choices, std::optional<Cycles> time = {}) {
  const CacheLevel level = choices.at("level") == "l1" ? CacheLevel::l1 : CacheLevel::l2;
  const report::Sets& sets = at_level(*kernel.sets, level);
  const bool by_time = choices.at("axis") == "time";
  static const std::map<std::string, SetMetric> metrics = {{"departure", SetMetric::departure},
                                                           {"conflicts", SetMetric::conflicts},
                                                           {"accesses", SetMetric::accesses},
                                                           {"misses", SetMetric::misses}};
  return {sets,  by_time ? sets.by_time : sets.by_sm, by_time, metrics.at(choices.at("metric")), kernel,
          level, by_time ? time : std::nullopt};
}

/// Where rows are about a pixel high, the pointer snaps to a nearby row that stands out.
std::optional<size_t> group_near(const Shown& shown, double y) {
  const auto pointed = cell_at(y, shown.groups(), shown.sets.sets_per_group);
  if (!pointed) return pointed;
  const size_t reach = shown.groups() / 64;
  size_t best = *pointed;
  for (size_t group = *pointed - std::min(*pointed, reach);
       group <= *pointed + reach && group < shown.groups(); ++group) {
    if (shown.bar_of(group) / 2 > shown.bar_of(*pointed) && shown.bar_of(group) > shown.bar_of(best))
      best = group;
  }
  return best;
}

std::string range_text(std::string_view noun, uint64_t first, uint64_t count) {
  if (count == 1) return fmt::format("{} {}", noun, with_commas(first));
  return fmt::format("{}s {} to {}", noun, with_commas(first), with_commas(first + count - 1));
}

std::string users_text(std::string_view heading, const std::vector<report::SetUser>& users) {
  std::string text;
  for (const report::SetUser& user : users) {
    text += fmt::format("{}{} ({})", text.empty() ? fmt::format("\n{}: ", heading) : ", ", user.name,
                        report::readable_count(static_cast<double>(user.accesses)));
  }
  return text;
}

Probe probe_group(const Shown& shown, double y, std::optional<size_t> column) {
  const auto group = group_near(shown, y);
  if (!group) return {};
  const Pick pick{.sets = ChosenSets{shown.level, *group}};
  const auto totals = shown.totals_in(*group);
  const uint64_t first = *group * shown.sets.sets_per_group;
  std::string text = range_text("Set", first, totals.size());
  if (column) {
    const uint64_t width = shown.map.column_width;
    text += fmt::format(
        ", {}\n{}, {}",
        shown.by_time ? report::TimeScale(shown.kernel).range(*column * width, (*column + 1) * width - 1)
                      : range_text("SM", *column * width, width),
        report::counted(shown.map.accesses[*group][*column], "access"),
        report::counted(shown.map.misses[*group][*column], "miss"));
    if (const auto& conflicts = shown.map.conflicts; conflicts && !conflicts->empty())
      text += ", " + report::counted((*conflicts)[*group][*column], "conflict miss");
    double all = 0;
    for (const auto& row : shown.map.accesses) all += static_cast<double>(row[*column]);
    const double even = all * static_cast<double>(totals.size()) / static_cast<double>(shown.totals().size());
    if (even > 0) {
      text += fmt::format("\n{:.1f} times an even share of the accesses",
                          static_cast<double>(shown.map.accesses[*group][*column]) / even);
    }
  }
  if (shown.time)
    text +=
        fmt::format("\n{} {} in the selected time range", with_commas(shown.bar_of(*group)), shown.metric());
  const auto busiest = std::ranges::max_element(totals);
  if (*busiest == 0) return {text + fmt::format("\nNo {} over the whole run", shown.metric()), pick};
  text += fmt::format("\nOver the whole run, set {} has {} {}",
                      with_commas(first + (busiest - totals.begin())), with_commas(*busiest), shown.metric());
  if (totals.size() > 1) text += ", the most of these";
  if (!shown.sets.groups.empty()) {
    text += users_text("Top lines", shown.sets.groups[*group].lines);
    text += users_text("Top buffers", shown.sets.groups[*group].buffers);
  }
  return {text + "\nAn access is one 128-byte line of a request, and a miss lacks at least one sector.",
          pick};
}

/// Returns the top of the scale. That of departures is never so low that chance would look dark.
double colour_cells(Map& map, const Shown& shown, const report::Evenness& evenness) {
  constexpr double kMinTop = 4 * report::Evenness::kCrowded;
  constexpr double kMaxTop = 16 * report::Evenness::kCrowded;
  constexpr double kLightest = 1e-3;  // no cell is grey, or a sparse map would be speckled
  if (shown.colours != SetMetric::departure) {
    for (const auto& row : shown.cells()) map.shares.insert(map.shares.end(), row.begin(), row.end());
    const double top = std::max(1.0, std::ranges::max(map.shares));
    for (double& share : map.shares) share /= top;
    return top;
  }
  map.shares = evenness.departures(shown.by_time);
  const double largest = std::ranges::max(map.shares);
  const bool is_even = evenness.verdict() == report::Evenness::Verdict::even;
  const double top = std::clamp(largest, is_even ? kMinTop : 2 * report::Evenness::kCrowded, kMaxTop);
  for (double& share : map.shares) share = std::max(share / top, kLightest);
  return top;
}

Panel map_panel(const Shown& shown) {
  const auto width = static_cast<double>(shown.map.column_width);
  const double end = width * static_cast<double>(shown.columns());
  Panel panel{
      .title = fmt::format("{} by {}",
                           shown.colours == SetMetric::departure ? "Departure from even use"
                                                                 : report::readable_name(shown.metric()),
                           shown.by_time ? "time" : "SM"),
      .stretch = 4.5,
      .x = shown.by_time ? time_axis(shown.kernel, end) : count_axis("SM", 0, end),
      .y = count_axis("Set", 0, static_cast<double>(shown.totals().size())),
      .map = {{width, static_cast<double>(shown.sets.sets_per_group)}, shown.columns()}};
  panel.x.numbers_cells = !shown.by_time;
  if (shown.by_time && report::is_sampled(shown.kernel) && !report::has_exact_counts(shown.kernel))
    panel.title += ", in one window of the sample";
  panel.y.numbers_cells = true;
  panel.picks_time = shown.by_time;
  if (shown.time) {
    const auto [from, to] = columns_in(shown.map, *shown.time);
    if (from < to)
      panel.highlights.push_back({Range{width * static_cast<double>(from), width * static_cast<double>(to)}});
  }
  panel.probe = [shown, width](Point at) {
    return probe_group(shown, at.y, cell_at(at.x, shown.columns(), width));
  };
  return panel;
}

/// An empty panel for a bar beside each row of the map.
Panel bars_panel(const Shown& shown, std::string title, std::string label) {
  Panel panel{.title = std::move(title), .x = count_axis(std::move(label), 0, 1)};
  panel.x.max_ticks = 2;
  panel.y.to = static_cast<double>(shown.totals().size());
  panel.probe = [shown](Point at) { return probe_group(shown, at.y, std::nullopt); };
  return panel;
}

void add_group_bar(Panel& panel, Range rows, uint64_t count, Colour fill) {
  if (count > 0) panel.boxes.push_back({{0, rows.from}, {static_cast<double>(count), rows.to}, fill});
  panel.x.to = std::max(panel.x.to, 1.05 * static_cast<double>(count));
}

/// The map sums each group, in which one hot set could hide; this shows each group's busiest set.
Panel profile_panel(const Shown& shown) {
  Panel panel =
      bars_panel(shown, shown.time ? "Selected time" : "Whole run",
                 fmt::format("{} per {}", report::readable_name(shown.metric()), shown.time ? "row" : "set"));
  for (size_t group = 0; group < shown.groups(); ++group)
    add_group_bar(panel, shown.rows_of(group), shown.bar_of(group),
                  blend(colour::kPaper, colour::kBlue, 0.6));
  return panel;
}

/// Each set of one row of the map.
Panel group_panel(const Shown& shown, ChosenSets chosen) {
  const Range sets = shown.rows_of(chosen.group);
  const std::span<const uint64_t> counts = shown.totals_in(chosen.group);
  Panel panel{
      .title = fmt::format("{} of each set in the row", report::readable_name(shown.metric())),
      .x = count_axis("Set", sets.from, sets.to),
      .y = count_axis("", 0, 1.05 * static_cast<double>(std::max<uint64_t>(1, std::ranges::max(counts))))};
  panel.x.numbers_cells = true;
  panel.x.max_ticks = panel.y.max_ticks = 3;
  for (size_t i = 0; i < counts.size(); ++i) {
    const double left = sets.from + static_cast<double>(i);
    if (counts[i] > 0) panel.boxes.push_back({{left + 0.1, 0}, {left + 0.9, static_cast<double>(counts[i])}});
  }
  if (chosen.set) panel.highlights.push_back({Range{*chosen.set + 0.0, *chosen.set + 1.0}});
  panel.probe = [shown, chosen, sets](Point at) -> Probe {
    if (at.x < sets.from || at.x >= sets.to) return {};
    const auto set = static_cast<uint32_t>(at.x);
    return {fmt::format("Set {}: {} {} over the whole run", with_commas(set),
                        with_commas(shown.totals()[set]), shown.metric()),
            {.sets = ChosenSets{chosen.level, chosen.group, set}}};
  };
  return panel;
}

/// The single sets of the chosen row, and the cache lines in the chosen ones.
void add_close_up(Figure& figure, const Subject& subject, const Shown& shown) {
  Row row{140};
  if (shown.sets.sets_per_group > 1) row.panels.push_back(group_panel(shown, *subject.selection.sets));
  if (std::optional<Panel> residents = residents_panel(subject)) row.panels.push_back(std::move(*residents));
  if (row.panels.empty()) return;
  figure.rows[0].height = 200;  // so that both rows fit a small window
  figure.rows.push_back(std::move(row));
}

/// The accesses of the selected line or buffer to each group of which it is a top user.
Panel part_panel(const Shown& shown, const std::string& name, bool is_line) {
  Panel panel = bars_panel(shown, shortened(name, 20), "Accesses per row");
  for (size_t group = 0; group < shown.groups(); ++group) {
    const auto& users = is_line ? shown.sets.groups[group].lines : shown.sets.groups[group].buffers;
    const auto found = std::ranges::find(users, name, &report::SetUser::name);
    if (found != users.end()) add_group_bar(panel, shown.rows_of(group), found->accesses, colour::kOrange);
  }
  return panel;
}

/// The other report's profile, on the same scale as this one's. Returns a sentence for the note.
std::string add_other_profile(Row& row, const Shown& shown, const Counterpart& counterpart,
                              const Choices& choices) {
  if (!counterpart.kernel().sets) return {};
  const Shown other = shown_sets(counterpart.kernel(), choices);
  if (other.totals().empty()) return {};
  const auto busiest = [](const Shown& one) { return static_cast<double>(std::ranges::max(one.totals())); };
  if (are_grouped_alike(shown.sets, other.sets) && !shown.time) {
    Panel& own = row.panels[1];
    Panel panel = bars_panel(shown, counterpart.name(), own.x.label);
    for (size_t group = 0; group < other.groups(); ++group)
      add_group_bar(panel, other.rows_of(group), other.busiest_in(group), colour::kNeutral);
    own.x.to = panel.x.to = std::max(own.x.to, panel.x.to);
    panel.probe = [other, name = counterpart.name()](Point at) {
      Probe probe = probe_group(other, at.y, std::nullopt);
      if (!probe.text.empty()) probe.text = fmt::format("{}\n{}", name, probe.text);
      return probe;
    };
    row.panels.push_back(std::move(panel));
  }
  return fmt::format(
      "The busiest set of {} has {} {} ({}: {}). ", counterpart.name(),
      report::readable_count(busiest(other)), shown.metric(), counterpart.direction(),
      counterpart.change(busiest(shown), busiest(other), Counterpart::Unit::count, Aim::lower).in_words());
}

std::string note_of(const Shown& shown) {
  const auto& totals = shown.totals();
  const auto busiest = std::ranges::max_element(totals);
  const double mean = std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(totals.size());
  std::string note =
      fmt::format("Set {} has the most {}: {}, against a mean of {}. ", with_commas(busiest - totals.begin()),
                  shown.metric(), with_commas(*busiest), report::readable_count(mean));
  if (shown.sets.sets_per_group > 1) {
    note += fmt::format("A row of the map sums {} sets{}. ", shown.sets.sets_per_group,
                        shown.time ? "" : ", and its bar is the busiest of them");
  }
  if (shown.colours == SetMetric::departure) {
    note += fmt::format("Colours are standard deviations of a random mapping; chance seldom reaches {}. ",
                        report::Evenness::kCrowded);
  }
  return note +
         fmt::format("A set has {}{}. The set mapping is the model's ({}); the hardware's is not published.",
                     report::counted(shown.sets.ways, "way"),
                     shown.level == CacheLevel::l1 && shown.by_time ? ", and counts are summed over SMs" : "",
                     shown.sets.index);
}

std::string why_no_map(const Shown& shown) {
  if (shown.colours == SetMetric::conflicts && !shown.sets.conflicts)
    return "This report holds no conflict misses by set. Predict the launch again to get them.";
  return fmt::format("This launch has no {} {}. Choose another cache or colouring above.",
                     name_of(shown.level), shown.metric());
}

Figure describe_sets(const Subject& subject, const Choices& choices) {
  const Selection& selection = subject.selection;
  const report::Kernel& kernel = subject.report.kernels[selection.kernel];
  const std::string level = choices.at("level") == "l1" ? "L1" : "L2";
  if (kernel.details_cut)
    return {.title = level + " heatmap", .rows = {{200, {absent_panel("", std::string(kWhyDetailsCut))}}}};
  if (!kernel.sets) return absent_figure(level + " heatmap", subject, "counts by set");

  const Shown shown = shown_sets(kernel, choices, selection.time);
  const report::Sets& sets = shown.sets;
  if (shown.columns() == 0 || shown.totals().empty() || std::ranges::max(shown.totals()) == 0)
    return {
        .title = level + " heatmap", .rows = {{200, {absent_panel("", why_no_map(shown))}}}, .scope = level};

  const report::Evenness evenness(kernel, shown.level);
  const bool has_chosen = selection.sets && selection.sets->level == shown.level;
  Figure figure{
      .title = evenness_title(kernel, shown.level, evenness),
      .remarks = has_chosen ? culprit_remarks(subject) : verdict_remarks(kernel, shown.level, evenness),
      .scope = level};
  Row row{300, {map_panel(shown), profile_panel(shown)}};
  const double maximum = colour_cells(row.panels[0].map, shown, evenness);
  if (shown.by_time) mark_cursor(row.panels[0], selection);
  if (const auto counterpart = Counterpart::of(subject))
    figure.note = add_other_profile(row, shown, *counterpart, choices);
  if (const auto part = chosen_part(subject); part && !sets.groups.empty()) {
    row.panels.push_back(part_panel(shown, part->name, selection.line.has_value()));
    figure.note +=
        fmt::format("The bars of {} cover the whole run, and appear only in rows where it is a top user. ",
                    shortened(part->name));
  }
  if (has_chosen) {
    for (Panel& panel : row.panels) panel.highlights.push_back({.y = shown.rows_of(selection.sets->group)});
    figure.note = selection_sentence(subject) + figure.note;
  }
  if (selection.time && !shown.by_time)
    figure.note += "Counts by SM cover the whole run, whichever time range is selected. ";
  row.panels.push_back(colour_scale(shown.colours == SetMetric::departure
                                        ? "Excess (standard deviations)"
                                        : report::readable_name(shown.metric()) + " per cell",
                                    maximum));
  figure.rows = {std::move(row)};
  if (has_chosen) add_close_up(figure, subject, shown);
  figure.note += note_of(shown);
  return figure;
}

/// It starts at the busiest group, and from a single set it goes on by single sets.
Pick step_through_sets(const Subject& subject, const Choices& choices, int direction) {
  if (!subject.kernel().sets) return {};
  const Shown shown = shown_sets(subject.kernel(), choices);
  if (shown.totals().empty()) return {};
  const auto& chosen = subject.selection.sets;
  if (chosen && chosen->level == shown.level && chosen->set) {
    const auto set = static_cast<uint32_t>(stepped(*chosen->set, shown.totals().size(), direction));
    return {.sets = ChosenSets{shown.level, set / shown.sets.sets_per_group, set}};
  }
  const size_t busiest = std::ranges::max_element(shown.totals()) - shown.totals().begin();
  return {.sets = ChosenSets{
              shown.level,
              stepped(chosen && chosen->level == shown.level ? std::optional(chosen->group) : std::nullopt,
                      shown.groups(), direction, busiest / shown.sets.sets_per_group)}};
}

}  // namespace

FigureKind sets_figure() {
  return {.name = "sets",
          .label = "Sets",
          .variants = {{"level", "Cache", {{"l2", "L2"}, {"l1", "L1"}}},
                       {"axis", "X axis", {{"time", "Time"}, {"sm", "SM"}}},
                       {"metric",
                        "Colour",
                        {{"departure", "Departure from even use"},
                         {"conflicts", "Conflict misses"},
                         {"accesses", "Accesses"},
                         {"misses", "Misses"}}}},
          .describe = describe_sets,
          .part = report::Part::sets,
          .step = step_through_sets};
}

}  // namespace warpglass::views
