#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/report/derived.h"
#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"
#include "views/figures/catalogue.h"
#include "views/figures/compare/counterpart.h"
#include "views/figures/pages/program.h"
#include "views/figures/parts.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

using report::kSharingClasses;
using report::SharingClasses;

constexpr size_t kMaxBars = 12;

Axis members_axis(const std::string& noun, const std::vector<uint64_t>& members) {
  Axis axis = named_axis(noun, 0, static_cast<double>(members.size()));
  const size_t max_ticks = members.back() < 1000 ? 8 : 4;
  const size_t step = std::bit_ceil((members.size() + max_ticks - 1) / max_ticks);
  for (size_t i = 0; i < members.size(); i += step) {
    axis.ticks.push_back({static_cast<double>(i) + 0.5, std::to_string(members[i])});
  }
  return axis;
}

/// Adds a symmetric matrix over `members`, which ascend, and its colour scale.
void add_matrix(Row& row, const std::string& title, const std::string& noun,
                const std::vector<uint64_t>& members, const std::vector<report::SharedSectors>& pairs) {
  if (pairs.empty()) {
    const char* why = members.size() == 1 ? "There is only one {}." : "No two {}s touch the same sector.";
    row.panels.push_back(absent_panel(title, fmt::format(fmt::runtime(why), noun)));
    return;
  }
  const size_t side = members.size();
  std::vector<uint64_t> sectors(side * side);
  const auto index_of = [&](uint64_t member) {
    return std::ranges::lower_bound(members, member) - members.begin();
  };
  for (const auto& [a, b, count] : pairs) {
    sectors[index_of(a) * side + index_of(b)] = sectors[index_of(b) * side + index_of(a)] = count;
  }
  const double maximum = std::max(1.0, static_cast<double>(std::ranges::max(sectors)));

  const Axis axis = members_axis(report::readable_name(noun), members);
  Panel panel{.title = title, .x = axis, .y = axis, .map = {.columns = side}};
  std::swap(panel.y.from, panel.y.to);
  for (const uint64_t count : sectors) panel.map.shares.push_back(static_cast<double>(count) / maximum);
  panel.probe = [noun, members, sectors](Point at) -> Probe {
    const auto a = cell_at(at.y, members.size());
    const auto b = cell_at(at.x, members.size());
    if (!a || !b || a == b) return {};
    return {fmt::format("{}s {} and {} both touch {}", report::readable_name(noun), members[*a], members[*b],
                        report::counted(sectors[*a * members.size() + *b], "sector"))};
  };
  row.panels.push_back(std::move(panel));
  row.panels.push_back(colour_scale("Shared sectors", maximum));
}

Row matrices_row(const report::Kernel& kernel) {
  const report::Sharing& sharing = *kernel.sharing;
  std::string title = "Block by block";
  if (sharing.blocks.size() < volume(kernel.grid)) {
    title += fmt::format(": {} of {}", sharing.blocks.size(), report::with_commas(volume(kernel.grid)));
  }
  std::vector<uint64_t> warps(sharing.warps);
  std::iota(warps.begin(), warps.end(), 0);
  Row row{sharing.block_pairs.empty() && sharing.warp_pairs.empty() ? 120 : 250};
  add_matrix(row, title, "block", sharing.blocks, sharing.block_pairs);
  add_matrix(row, fmt::format("Warp by warp, in block {}", sharing.warp_block), "warp", warps,
             sharing.warp_pairs);
  return row;
}

struct Bar {
  std::string label;
  const SharingClasses* classes = nullptr;
  Pick pick;
  const SharingClasses* other = nullptr;  ///< The same part of the other report.
  bool is_chosen = false;
  bool is_related = false;

  double total() const { return report::total_of(*classes, kSharingClasses); }
};

/// The largest bars, the largest first.
std::vector<Bar> largest_bars(std::vector<Bar> bars, size_t& left_out) {
  std::erase_if(bars, [](const Bar& bar) { return bar.total() == 0; });
  std::ranges::stable_sort(bars, std::greater{}, &Bar::total);
  if (const auto chosen = std::ranges::find_if(bars, &Bar::is_chosen);
      chosen != bars.end() && chosen - bars.begin() >= std::ptrdiff_t{kMaxBars})
    std::swap(*chosen, bars[kMaxBars - 1]);
  if (bars.size() > kMaxBars) {
    left_out += bars.size() - kMaxBars;
    bars.resize(kMaxBars);
  }
  return bars;
}

void add_classes(Panel& panel, const SharingClasses& classes, Range rows, bool has_text) {
  const double total = report::total_of(classes, kSharingClasses);
  double left = 0;
  for (size_t i = 0; i < kSharingClasses.size() && total > 0; ++i) {
    const double pct = 100 * static_cast<double>(classes.*kSharingClasses[i].count) / total;
    if (pct == 0) continue;
    panel.boxes.push_back({{left, rows.from},
                           {left + pct, rows.to},
                           colour::kSharing[i],
                           has_text ? report::readable_percent(pct) : ""});
    left += pct;
  }
}

Panel breakdown_panel(std::string title, const std::vector<Bar>& bars, size_t rows,
                      const std::string& other_name) {
  Panel panel{.title = std::move(title),
              .x = named_axis("Sectors, by previous access", 0, 100, {{0, "0%"}, {50, "50%"}, {100, "100%"}}),
              .y = rows_axis(rows),
              .right = rows_axis(rows)};
  for (size_t row = 0; row < bars.size(); ++row) {
    const auto top = static_cast<double>(row);
    panel.y.ticks.push_back({top + 0.5, shortened(bars[row].label, 20)});
    panel.right.ticks.push_back({top + 0.5, report::readable_count(bars[row].total())});
    add_classes(panel, *bars[row].classes, {top + 0.1, top + (other_name.empty() ? 0.9 : 0.64)}, true);
    if (bars[row].other) add_classes(panel, *bars[row].other, {top + 0.7, top + 0.88}, false);
    highlight_row(panel, row, bars[row].is_chosen, bars[row].is_related);
  }
  panel.probe = [bars, other_name](Point at) -> Probe {
    const auto row = cell_at(at.y, bars.size());
    if (!row) return {};
    std::string text = bars[*row].label;
    for (const auto& term : kSharingClasses) {
      const uint64_t count = bars[*row].classes->*term.count;
      const SharingClasses* other = bars[*row].other;
      if (count == 0 && (!other || other->*term.count == 0)) continue;
      text += fmt::format(
          "\n{}: {}{}. {}", report::readable_name(term.key), report::counted(count, "sector"),
          other ? fmt::format(" ({}: {})", other_name, report::with_commas(other->*term.count)) : "",
          term.definition);
    }
    return {text, bars[*row].pick};
  };
  return panel;
}

Row breakdowns_row(const Subject& subject, const std::optional<Counterpart>& counterpart, size_t& left_out) {
  const report::Kernel& kernel = subject.kernel();
  const Relation relation = relation_of(kernel, subject.selection).value_or(Relation{});
  const auto classes_of = [](const auto* part) -> const SharingClasses* {
    return part && part->sharing ? &*part->sharing : nullptr;
  };
  std::vector<Bar> buffers;
  for (size_t i = 0; i < kernel.buffers.size(); ++i) {
    const report::Buffer& buffer = kernel.buffers[i];
    if (!buffer.sharing) continue;
    buffers.push_back({buffer.name,
                       &*buffer.sharing,
                       {.buffer = i},
                       counterpart ? classes_of(counterpart->buffer_like(buffer)) : nullptr,
                       i == subject.selection.buffer,
                       find_related(relation.buffers, i) != nullptr});
  }
  std::vector<Bar> lines;
  for (size_t i = 0; i < kernel.lines.size(); ++i) {
    if (!kernel.lines[i].sharing) continue;
    lines.push_back({location_label(kernel.lines[i]),
                     &*kernel.lines[i].sharing,
                     {i},
                     counterpart ? classes_of(counterpart->line_like(i)) : nullptr,
                     i == subject.selection.line,
                     find_related(relation.lines, i) != nullptr});
  }
  buffers = largest_bars(std::move(buffers), left_out);
  buffers.insert(
      buffers.begin(),
      {"Whole kernel", &*kernel.sharing, {}, counterpart ? classes_of(&counterpart->kernel()) : nullptr});
  lines = largest_bars(std::move(lines), left_out);
  std::ranges::sort(lines, {}, [](const Bar& bar) { return bar.pick.line; });

  const size_t rows = std::max(buffers.size(), lines.size());
  const std::string other_name = counterpart ? counterpart->name() : "";
  Row row{static_cast<int>((counterpart ? 28 : 20) * rows) + 72,
          {breakdown_panel("By buffer", buffers, rows, other_name)}};
  if (!lines.empty()) row.panels.push_back(breakdown_panel("By line", lines, rows, other_name));
  return row;
}

Figure describe_sharing(const Subject& subject, const Choices& /*choices*/) {
  const report::Kernel& kernel = subject.kernel();
  if (!kernel.sharing) return absent_figure("Sharing", subject, "counts of shared sectors");
  Figure figure{.title = "Sharing", .grows = false};
  if (report::total_of<SharingClasses>(*kernel.sharing, kSharingClasses) == 0) {
    figure.rows = {{200, {absent_panel("", "This launch touches no global memory, so nothing is shared.")}}};
    return figure;
  }
  for (size_t i = 0; i < kSharingClasses.size(); ++i) {
    figure.legend.push_back({report::readable_name(kSharingClasses[i].key), colour::kSharing[i]});
  }
  size_t left_out = 0;
  std::optional<Counterpart> counterpart = Counterpart::of(subject);
  if (counterpart && !counterpart->kernel().sharing) counterpart.reset();
  figure.rows = {breakdowns_row(subject, counterpart, left_out), matrices_row(kernel)};
  figure.note = "Sectors are 32 bytes of global memory. Blocks are numbered with x running fastest. ";
  if (counterpart) figure.note += fmt::format("The thin bars are those of {}. ", counterpart->name());
  if (left_out > 0) figure.note += fmt::format("Not shown: {}. ", report::counted(left_out, "smaller bar"));
  if (kernel.sharing->pairs_cut && kernel.details_cut) {
    figure.note += "The report has too many launches to keep this one's pairs of blocks and warps. ";
  } else if (kernel.sharing->pairs_cut) {
    figure.note += "A block touched more lines than are kept, so the matrices are lower bounds. ";
  }
  for (const auto& [launch, sectors] : kernel.sharing->launches) {
    figure.note +=
        fmt::format("Launch {} ({}) was the last to touch {}. ", launch_number(subject.report, launch),
                    shortened(subject.report.kernels[launch].name), report::counted(sectors, "sector"));
  }
  return figure;
}

}  // namespace

FigureKind sharing_figure() {
  return {.name = "sharing", .label = "Sharing", .describe = describe_sharing, .part = report::Part::sharing};
}

}  // namespace warpglass::views
