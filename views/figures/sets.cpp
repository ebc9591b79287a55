#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "core/report/readable.h"
#include "views/figures/catalogue.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

using report::with_commas;

/// The tables that the user's choices pick.
struct Shown {
  const report::Sets& sets;
  const report::Heatmap& map;
  bool by_time = true;
  bool misses = false;
  const report::Kernel& kernel;

  const char* metric() const { return misses ? "misses" : "accesses"; }
  const std::vector<uint64_t>& totals() const { return misses ? sets.misses : sets.accesses; }
  const std::vector<std::vector<uint64_t>>& cells() const { return misses ? map.misses : map.accesses; }
  size_t columns() const { return cells().empty() ? 0 : cells().front().size(); }
  size_t groups() const { return (totals().size() + sets.sets_per_group - 1) / sets.sets_per_group; }

  std::span<const uint64_t> totals_in(size_t group) const {
    const size_t first = group * sets.sets_per_group;
    return std::span(totals()).subspan(first, std::min<size_t>(sets.sets_per_group, totals().size() - first));
  }
};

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
  const auto group = cell_at(y, shown.groups(), shown.sets.sets_per_group);
  if (!group) return {};
  const auto totals = shown.totals_in(*group);
  const uint64_t first = *group * shown.sets.sets_per_group;
  std::string text = range_text("Set", first, totals.size());
  if (column) {
    const uint64_t width = shown.map.column_width;
    text += fmt::format(
        ", {}\n{}, {}",
        range_text(shown.by_time ? report::cycle_noun(shown.kernel) : "SM", *column * width, width),
        report::counted(shown.map.accesses[*group][*column], "access"),
        report::counted(shown.map.misses[*group][*column], "miss"));
  }
  const auto busiest = std::ranges::max_element(totals);
  if (*busiest == 0) return {text + fmt::format("\nNo {} over the whole run", shown.metric())};
  text += fmt::format("\nOver the whole run, set {} has {} {}",
                      with_commas(first + (busiest - totals.begin())), with_commas(*busiest), shown.metric());
  if (totals.size() > 1) text += ", the most of these";
  if (!shown.sets.groups.empty()) {
    text += users_text("Chief lines", shown.sets.groups[*group].lines);
    text += users_text("Chief buffers", shown.sets.groups[*group].buffers);
  }
  return {text};
}

/// Also gives the largest cell.
Panel map_panel(const Shown& shown, double& most) {
  const auto width = static_cast<double>(shown.map.column_width);
  Panel panel{
      .title = fmt::format("{} by {}", report::readable_name(shown.metric()), shown.by_time ? "time" : "SM"),
      .stretch = 4.5,
      .x = count_axis(shown.by_time ? time_label(shown.kernel) : "SM", 0,
                      width * static_cast<double>(shown.columns())),
      .y = count_axis("Set", 0, static_cast<double>(shown.totals().size())),
      .map = {{width, static_cast<double>(shown.sets.sets_per_group)}, shown.columns()}};
  panel.x.numbers_cells = !shown.by_time;
  if (shown.by_time && report::is_sampled(shown.kernel)) panel.title += ", in one window of the sample";
  panel.y.numbers_cells = true;
  for (const auto& row : shown.cells())
    panel.map.shares.insert(panel.map.shares.end(), row.begin(), row.end());
  most = std::max(1.0, std::ranges::max(panel.map.shares));
  for (double& share : panel.map.shares) share /= most;
  panel.probe = [shown, width](Point at) {
    return probe_group(shown, at.y, cell_at(at.x, shown.columns(), width));
  };
  return panel;
}

/// The map sums each group, in which one hot set could hide; this shows each group's busiest set.
Panel profile_panel(const Shown& shown) {
  Panel panel{.title = "Whole run",
              .x = count_axis(fmt::format("{} a set", report::readable_name(shown.metric())), 0,
                              1.05 * static_cast<double>(std::ranges::max(shown.totals())))};
  panel.x.most_ticks = 2;
  panel.y.to = static_cast<double>(shown.totals().size());
  for (size_t group = 0; group < shown.groups(); ++group) {
    const auto totals = shown.totals_in(group);
    const auto first = static_cast<double>(group * shown.sets.sets_per_group);
    const auto busiest = static_cast<double>(std::ranges::max(totals));
    if (busiest > 0)
      panel.boxes.push_back({{0, first}, {busiest, first + static_cast<double>(totals.size())}});
  }
  panel.probe = [shown](Point at) { return probe_group(shown, at.y, std::nullopt); };
  return panel;
}

std::string note_of(const Shown& shown) {
  const auto& totals = shown.totals();
  const auto busiest = std::ranges::max_element(totals);
  const double mean = std::accumulate(totals.begin(), totals.end(), 0.0) / static_cast<double>(totals.size());
  std::string note =
      fmt::format("Set {} has the most {}: {}, against a mean of {}. ", with_commas(busiest - totals.begin()),
                  shown.metric(), with_commas(*busiest), report::readable_count(mean));
  if (shown.sets.sets_per_group > 1) {
    note += fmt::format("A row of the map sums {} sets, and its bar is the busiest of them. ",
                        shown.sets.sets_per_group);
  }
  return note + fmt::format("The set mapping is the model's ({}); the hardware's is not published.",
                            shown.sets.index);
}

Figure describe_sets(const Subject& subject, const Choices& choices) {
  const report::Kernel& kernel = subject.kernel();
  const bool is_l1 = choices.at("level") == "l1";
  const std::string level = is_l1 ? "L1" : "L2";
  if (!kernel.sets) return absent_figure(level + " heatmap", subject, "counts by set");

  const report::Sets& sets = is_l1 ? kernel.sets->l1 : kernel.sets->l2;
  const bool by_time = choices.at("axis") == "time";
  const Shown shown{sets, by_time ? sets.by_time : sets.by_sm, by_time, choices.at("metric") == "misses",
                    kernel};
  Figure figure{
      .title = fmt::format("{} heatmap: {} of {}{}", level, report::counted(sets.accesses.size(), "set"),
                           report::counted(sets.ways, "way"), is_l1 && by_time ? ", summed over SMs" : "")};
  if (shown.columns() == 0 || std::ranges::max(shown.totals()) == 0) {
    figure.rows = {
        {200, {absent_panel("", fmt::format("This launch has no {} {}.", level, shown.metric()))}}};
    return figure;
  }
  double most = 0;
  Panel map = map_panel(shown, most);
  figure.rows = {{420,
                  {std::move(map), profile_panel(shown),
                   colour_scale(fmt::format("Line {} in a cell of the map", shown.metric()), most)}}};
  figure.note = note_of(shown);
  return figure;
}

}  // namespace

FigureKind sets_figure() {
  return {.name = "sets",
          .label = "Sets",
          .variants = {{"level", "Cache", {{"l2", "L2"}, {"l1", "L1"}}},
                       {"axis", "Against", {{"time", "Time"}, {"sm", "SM"}}},
                       {"metric", "Count", {{"accesses", "Accesses"}, {"misses", "Misses"}}}},
          .describe = describe_sets,
          .part = report::Part::sets};
}

}  // namespace warpglass::views
