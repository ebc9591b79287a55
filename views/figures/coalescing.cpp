#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "views/figures/catalogue.h"
#include "views/figures/compare/counterpart.h"
#include "views/figures/parts.h"
#include "views/figures/warp_picture.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

using report::Access;

constexpr size_t kWords = 32;
constexpr size_t kMaxStrips = 64;
constexpr size_t kMaxPictures = 3;

struct Strip {
  std::string label;
  const report::Coalescing* coalescing = nullptr;
  Pick pick;
  const report::Traffic* other = nullptr;  ///< The same part of the other report.
};

/// The kernel's strip and the selected buffer's, then those of its costliest lines in source order.
std::vector<Strip> strips_of(const Subject& subject, const std::optional<Counterpart>& counterpart,
                             size_t& left_out) {
  const report::Kernel& kernel = subject.kernel();
  std::vector<size_t> lines;
  for (size_t i = 0; i < kernel.lines.size(); ++i) {
    if (kernel.lines[i].coalescing) lines.push_back(i);
  }
  std::ranges::stable_sort(lines, std::greater{}, [&](size_t i) {
    return std::pair(i == subject.selection.line, report::cost_bytes(kernel.lines[i].counters));
  });
  left_out = lines.size() - std::min(lines.size(), kMaxStrips);
  lines.resize(lines.size() - left_out);
  std::ranges::sort(lines);

  std::vector<Strip> strips = {
      {"Whole kernel", &*kernel.coalescing, {}, counterpart ? &counterpart->kernel() : nullptr}};
  if (const auto chosen = subject.selection.buffer; chosen && kernel.buffers[*chosen].coalescing) {
    const report::Buffer& buffer = kernel.buffers[*chosen];
    strips.push_back({shortened(buffer.name),
                      &*buffer.coalescing,
                      {.buffer = chosen},
                      counterpart ? counterpart->buffer_like(buffer) : nullptr});
  }
  for (const size_t i : lines) {
    strips.push_back({shortened(location_label(kernel.lines[i])),
                      &*kernel.lines[i].coalescing,
                      {i},
                      counterpart ? counterpart->line_like(i) : nullptr});
  }
  return strips;
}

/// One lane per word is the ideal, so it gets the middle of the scale; a broadcast's 32 gets the end.
double shade_of(double lanes) { return lanes <= 1 ? 0.55 * lanes : 0.55 + 0.09 * std::log2(lanes); }

std::string cell_text(double lanes) {
  if (lanes < 0.05) return {};
  return lanes < 9.95 ? fmt::format("{:.2g}", std::round(lanes * 10) / 10) : fmt::format("{:.0f}", lanes);
}

/// Words of one sector that read alike share a cell, so that their value fits a narrow figure.
void add_strip_cells(Panel& panel, std::span<const double> strip, double top) {
  constexpr size_t kSectorWords = kSectorBytes / 4;
  for (size_t from = 0, to = 0; from < strip.size(); from = to) {
    const std::string text = cell_text(strip[from]);
    const auto is_alike = [&](double lanes) {
      return cell_text(lanes) == text && (lanes > 0) == (strip[from] > 0);
    };
    for (++to; to < strip.size() && to % kSectorWords != 0 && is_alike(strip[to]);) ++to;
    panel.boxes.push_back({{static_cast<double>(from) + 0.05, top + 0.08},
                           {static_cast<double>(to) - 0.05, top + 0.92},
                           heat(shade_of(strip[from])),
                           text});
  }
}

/// "12.5%", and its change if the other report has that strip too.
std::string strip_value(const Strip& strip, double report::Coalescing::* pct,
                        const std::optional<Counterpart>& counterpart) {
  std::string text = report::readable_percent(strip.coalescing->*pct);
  if (!strip.other || !strip.other->coalescing) return text;
  const Change change = counterpart->change(strip.coalescing->*pct, (*strip.other->coalescing).*pct,
                                            Counterpart::Unit::percent, Aim::higher);
  return change.amount == 0 ? text : fmt::format("{} ({})", text, change.marked());
}

Row strips_row(const Subject& subject, const std::vector<Strip>& strips, std::optional<size_t> pictured,
               const std::optional<Counterpart>& counterpart) {
  const report::Kernel& kernel = subject.kernel();
  const std::vector<size_t> related = highlighted_lines(kernel, subject.selection);
  Panel panel{.title = "Global loads: mean lanes per request in each word of a 128-byte window",
              .x = named_axis("Byte offset in the window", 0, kWords),
              .y = rows_axis(strips.size()),
              .right = rows_axis(strips.size())};
  for (int word = 0; word <= 32; word += 8) panel.x.ticks.push_back({1.0 * word, std::to_string(4 * word)});
  for (size_t row = 0; row < strips.size(); ++row) {
    const auto& [label, coalescing, pick, other] = strips[row];
    const auto top = static_cast<double>(row);
    panel.y.ticks.push_back({top + 0.5, (pick.line && pick.line == pictured ? "▶ " : "") + label});
    panel.right.ticks.push_back(
        {top + 0.5, fmt::format("degree\u00a0{}, used\u00a0{}",
                                strip_value(strips[row], &report::Coalescing::degree_pct, counterpart),
                                strip_value(strips[row], &report::Coalescing::used_bytes_pct, counterpart))});
    highlight_row(panel, row, pick.buffer || (pick.line && pick.line == subject.selection.line),
                  pick.line && std::ranges::count(related, *pick.line) > 0);
    add_strip_cells(panel, coalescing->strip, top);
  }
  panel.probe = [&kernel, strips](Point at) -> Probe {
    const auto row = cell_at(at.y, strips.size());
    if (!row) return {};
    const auto& [label, coalescing, pick, other] = strips[*row];
    const std::optional<size_t> line = pick.line;
    std::string text = line ? fmt::format("{}  {}", label, report::source_text(kernel.lines[*line])) : label;
    if (const auto word = cell_at(at.x, coalescing->strip.size())) {
      text += fmt::format("\nLanes per request in bytes {} to {}: {:.3g}", 4 * *word, 4 * *word + 3,
                          coalescing->strip[*word]);
    }
    text += fmt::format(
        "\nDegree {}: the share of 32 lanes that fall inside the window"
        "\nUsed {}: the share of the bytes in the requested sectors that lanes use",
        report::readable_percent(coalescing->degree_pct),
        report::readable_percent(coalescing->used_bytes_pct));
    return {text, pick};
  };
  return {static_cast<int>(22 * strips.size()) + 72, {std::move(panel)}};
}

/// The line's most wasteful instructions, one for each use of a buffer: an unrolled loop repeats them.
std::vector<const Access*> pictured_accesses(const report::Line& line, const report::Buffer* only) {
  std::vector<const Access*> candidates;
  for (const Access& access : line.accesses) {
    if (!access.example.offsets.empty() && access.space != report::Space::local)
      candidates.push_back(&access);
  }
  const auto is_elsewhere = [&](const Access* access) { return access->buffer != only->name; };
  if (only && !std::ranges::all_of(candidates, is_elsewhere)) std::erase_if(candidates, is_elsewhere);
  std::ranges::stable_sort(candidates, std::greater{},
                           [](const Access* one) { return one->actual - std::min(one->actual, one->ideal); });
  std::vector<const Access*> pictured;
  for (const Access* access : candidates) {
    const auto is_alike = [&](const Access* other) {
      return other->buffer == access->buffer && other->operation == access->operation;
    };
    if (pictured.size() < kMaxPictures && std::ranges::none_of(pictured, is_alike))
      pictured.push_back(access);
  }
  return pictured;
}

void add_pictures(Figure& figure, const report::Line& line, const report::Buffer* only) {
  const std::vector<const Access*> accesses = pictured_accesses(line, only);
  if (accesses.empty()) {
    figure.rows.push_back(
        {100,
         {absent_panel(location_label(line),
                       "This line has no global or shared request to draw. Choose another above.")}});
    return;
  }
  for (const Access* access : accesses) figure.rows.push_back(warp_picture(line, *access));
  const auto shared = std::ranges::count(accesses, report::Space::shared, &Access::space);
  figure.legend.push_back({"Bytes used by a lane", colour::kBlue});
  if (shared < std::ssize(accesses)) figure.legend.push_back({"Bytes moved but unused", colour::kOrange});
  if (shared > 0) figure.legend.push_back({"Bank conflict", colour::kVermilion});
  figure.note += "Each picture shows the instruction's least efficient request. ";
}

Figure describe_coalescing(const Subject& subject, const Choices& /*choices*/) {
  const report::Kernel& kernel = subject.kernel();
  const auto has_lanes = [](const report::Line& line) { return !line.accesses.empty(); };
  if (!kernel.coalescing && !kernel.reuse && std::ranges::none_of(kernel.lines, has_lanes)) {
    return absent_figure("Coalescing", subject, "lane addresses");
  }
  const std::optional<size_t> chosen = focused_line(kernel, subject.selection);
  const std::optional<Counterpart> counterpart = Counterpart::of(subject);
  Figure figure{.title = "Coalescing", .grows = false};
  if (kernel.coalescing) {
    size_t left_out = 0;
    figure.rows.push_back(
        strips_row(subject, strips_of(subject, counterpart, left_out), chosen, counterpart));
    figure.note =
        "A window starts at the first active lane's sector; the degree is the share of 32 lanes inside it. "
        "Used is the share of the bytes moved that lanes use. ";
    if (counterpart && counterpart->kernel().coalescing)
      figure.note += fmt::format("Brackets show the change {}. ", counterpart->direction());
    if (left_out > 0)
      figure.note += fmt::format("Not shown: {}. ", report::counted(left_out, "cheaper line"));
  } else {
    figure.rows.push_back(
        {100, {absent_panel("Global loads", "This launch has no global load, so it has no strip.")}});
  }
  if (chosen)
    add_pictures(figure, kernel.lines[*chosen],
                 subject.selection.buffer ? &kernel.buffers[*subject.selection.buffer] : nullptr);
  return figure;
}

}  // namespace

FigureKind coalescing_figure() {
  return {.name = "coalescing",
          .label = "Coalescing",
          .lists_lines = true,
          .describe = describe_coalescing,
          .part = report::Part::coalescing};
}

}  // namespace warpglass::views
