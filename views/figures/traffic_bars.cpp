#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "views/figures/parts.h"
#include "views/figures/traffic.h"

namespace warpglass::views {
namespace {

struct TrafficBar {
  const char* level;
  report::Flow (*flow)(const report::Counters&);
  bool is_written;

  std::string label(char separator) const {
    return fmt::format("{}{}{}", level, separator, is_written ? "written" : "read");
  }
  std::optional<double> bytes_of(const report::Traffic& part) const {
    const report::Flow both = flow(part.counters);
    return is_written ? both.written_bytes : both.read_bytes;
  }
};

constexpr std::array<TrafficBar, 6> kTrafficBars = {{{"L1", report::flow_at_l1, false},
                                                     {"L2", report::flow_at_l2, false},
                                                     {"DRAM", report::flow_at_dram, false},
                                                     {"L1", report::flow_at_l1, true},
                                                     {"L2", report::flow_at_l2, true},
                                                     {"DRAM", report::flow_at_dram, true}}};

// The diagram uses blue, green and purple.
constexpr std::array<Colour, 4> kPartColours = {colour::kSky, colour::kVermilion, colour::kNeutral,
                                                colour::kFaintInk};

/// One buffer's or line's segment of each bar.
struct TrafficPart {
  std::string name;
  Pick pick;
  std::array<double, kTrafficBars.size()> bytes{};
  Colour fill = colour::kRule;

  double total() const { return std::accumulate(bytes.begin(), bytes.end(), 0.0); }
};

TrafficPart traffic_part(std::string name, Pick pick, const report::Traffic& traffic) {
  TrafficPart part{std::move(name), std::move(pick)};
  for (size_t bar = 0; bar < kTrafficBars.size(); ++bar)
    part.bytes[bar] = kTrafficBars[bar].bytes_of(traffic).value_or(0);
  return part;
}

/// The largest parts, then what they leave of the launch's traffic. Empty if no part has any.
std::vector<TrafficPart> largest_traffic_parts(const report::Kernel& kernel, bool by_line) {
  std::vector<TrafficPart> parts;
  parts.reserve(by_line ? kernel.lines.size() : kernel.buffers.size());
  for (size_t i = 0; i < (by_line ? kernel.lines.size() : kernel.buffers.size()); ++i) {
    parts.push_back(by_line ? traffic_part(location_label(kernel.lines[i]), {.line = i}, kernel.lines[i])
                            : traffic_part(kernel.buffers[i].name, {.buffer = i}, kernel.buffers[i]));
  }
  std::erase_if(parts, [](const TrafficPart& part) { return !(part.total() > 0); });
  if (parts.empty()) return parts;
  std::ranges::stable_sort(parts, std::greater{}, &TrafficPart::total);
  parts.resize(std::min(parts.size(), kPartColours.size()));
  TrafficPart rest = traffic_part("Other", {}, kernel);
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i].fill = kPartColours[i];
    for (size_t bar = 0; bar < kTrafficBars.size(); ++bar)
      rest.bytes[bar] = std::max(0.0, rest.bytes[bar] - parts[i].bytes[bar]);
  }
  if (rest.total() >= 1) parts.push_back(std::move(rest));
  return parts;
}

Axis traffic_bytes_axis(double maximum) {
  Axis axis = named_axis("", 0, 1.04 * maximum);
  const double step = std::exp2(std::max(0.0, std::ceil(std::log2(maximum / 5))));
  for (int i = 0; i <= 5; ++i) axis.ticks.push_back({i * step, report::readable_bytes(i * step)});
  axis.has_grid = true;
  return axis;
}

Probe probe_traffic_bars(const std::vector<TrafficPart>& parts, Point at) {
  const std::optional<size_t> bar = cell_at(at.x, kTrafficBars.size());
  if (!bar) return {};
  for (const TrafficPart& part : parts) {
    at.y -= part.bytes[*bar];
    if (at.y < 0) {
      return {fmt::format("{}\n{}: {}", part.name, kTrafficBars[*bar].label(' '),
                          report::readable_bytes(part.bytes[*bar])),
              part.pick};
    }
  }
  return {};
}

}  // namespace

void add_traffic_bars(Figure& figure, const Subject& subject, bool by_line, const std::string& side) {
  const std::vector<TrafficPart> parts = largest_traffic_parts(subject.kernel(), by_line);
  if (parts.empty()) return;
  Panel panel{.title = fmt::format("{}{}Bytes at each level, by {}", side, side.empty() ? "" : ": ",
                                   by_line ? "line" : "buffer"),
              .x = named_axis("", 0, kTrafficBars.size())};
  panel.x.keeps_ticks = true;
  const Selection& chosen = subject.selection;
  double maximum = 1;
  for (size_t bar = 0; bar < kTrafficBars.size(); ++bar) {
    const Range across{static_cast<double>(bar) + 0.12, static_cast<double>(bar) + 0.88};
    panel.x.ticks.push_back({static_cast<double>(bar) + 0.5, kTrafficBars[bar].label('\n')});
    double top = 0;
    for (const TrafficPart& part : parts) {
      if (part.bytes[bar] <= 0) continue;
      const Range up{top, top + part.bytes[bar]};
      top = up.to;
      panel.boxes.push_back(
          {{across.from, up.from}, {across.to, up.to}, part.fill, report::readable_bytes(part.bytes[bar])});
      if (by_line ? chosen.line && part.pick.line == chosen.line
                  : chosen.buffer && part.pick.buffer == chosen.buffer)
        panel.highlights.push_back({across, up});
    }
    maximum = std::max(maximum, top);
  }
  panel.y = traffic_bytes_axis(maximum);
  panel.probe = [parts](Point at) { return probe_traffic_bars(parts, at); };
  for (const TrafficPart& part : parts) figure.legend.push_back({shortened(part.name), part.fill});
  figure.rows.push_back({180, {std::move(panel)}});
  figure.grows = true;
}

}  // namespace warpglass::views
