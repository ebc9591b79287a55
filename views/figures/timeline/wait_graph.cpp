#include "views/figures/timeline/wait_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/report/document/lock_text.h"
#include "core/report/document/readable.h"
#include "views/figures/parts.h"
#include "views/figures/timeline/binning.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

constexpr size_t kMaxGraphThreads = 8;
constexpr Range kThreadColumn{0, 0.36};
constexpr Range kAwaitedColumn{0.6, 1};

void add_node(Panel& panel, Range column, size_t row, Colour fill, const std::string& text) {
  const auto top = static_cast<double>(row);
  panel.boxes.push_back(
      {{column.from, top + 0.12}, {column.to, top + 0.88}, blend(colour::kPaper, fill, 0.3), text});
}

/// The disc is at the edge's head.
void add_edge(Panel& panel, Point from, Point to, Colour colour) {
  panel.links.push_back({from, to, colour, 2});
  panel.dots.push_back({to, colour, Marker::disc});
}

std::string thread_label(const report::Wait& wait) {
  std::string text = fmt::format("thread {}", wait.thread);
  if (wait.others != 0) text += " and " + report::counted(wait.others, "other");
  return wait.state == report::WaitState::exited ? text + ", exited" : text;
}

}  // namespace

std::optional<Row> wait_graph_row(const report::Kernel& kernel) {
  constexpr int kTitlePixels = 30;
  constexpr int kRowPixels = 28;
  if (!kernel.hang || kernel.hang->waits.empty()) return std::nullopt;
  const auto waits =
      std::span(kernel.hang->waits).first(std::min(kernel.hang->waits.size(), kMaxGraphThreads));
  Panel panel{.title = "Wait-for graph: orange leads to what a thread waits for, blue to a lock's holder",
              .y = {.from = static_cast<double>(waits.size()), .to = 0}};
  for (size_t row = 0; row < waits.size(); ++row) {
    const report::Wait& wait = waits[row];
    add_node(panel, kThreadColumn, row, colour::kNeutral, thread_label(wait));
    if (wait.waits_for.empty()) continue;
    // The rest of a warp or a block is another thing for each thread.
    const bool is_common = wait.state == report::WaitState::spinning;
    const size_t awaited =
        is_common ? std::ranges::find(waits, wait.waits_for, &report::Wait::waits_for) - waits.begin() : row;
    const auto at = [](size_t node, double share) { return static_cast<double>(node) + share; };
    add_edge(panel, {kThreadColumn.to, at(row, 0.38)}, {kAwaitedColumn.from, at(awaited, 0.38)},
             colour::kFailing);
    if (awaited != row) continue;
    add_node(panel, kAwaitedColumn, row, colour::kFailing, shortened(wait.waits_for, 44));
    const auto holder =
        std::ranges::find_if(waits, [&](const report::Wait& one) { return one.thread == wait.holder; });
    if (holder != waits.end())
      add_edge(panel, {kAwaitedColumn.from, at(row, 0.68)},
               {kThreadColumn.to, at(holder - waits.begin(), 0.68)}, colour::kHolding);
  }
  panel.probe = [&kernel, waits](Point point) -> Probe {
    const std::optional<size_t> row = cell_at(point.y, waits.size());
    return row ? Probe{report::wait_text(kernel, waits[*row]), pick_of(kernel, waits[*row])} : Probe{};
  };
  return Row{kTitlePixels + kRowPixels * static_cast<int>(waits.size()), {std::move(panel)}};
}

}  // namespace warpglass::views
