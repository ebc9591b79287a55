#include "views/figures/warp_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/base/gpu_constants.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

using report::Access;
constexpr uint64_t kWordBytes = 4;

// From the top down, in units about a pixel high: lanes, links, then memory.
constexpr double kLanesEnd = 18;
constexpr double kMemoryStart = 62;
constexpr double kMemoryHeight = 22;
constexpr int kTitleAndAxis = 72;

/// For each unit of memory that the request touches, by its index, the lanes that touch it.
using Touched = std::map<uint64_t, std::vector<size_t>>;

Touched touched_units(const Access& access, uint64_t unit_bytes) {
  Touched units;
  for (size_t lane = 0; lane < access.example.offsets.size(); ++lane) {
    if (access.example.offsets[lane] < 0) continue;
    const auto first = static_cast<uint64_t>(access.example.offsets[lane]);
    const uint64_t last = first + std::max(access.width, 1U) - 1;
    for (uint64_t unit = first / unit_bytes; unit <= last / unit_bytes; ++unit) units[unit].push_back(lane);
  }
  return units;
}

double middle_of(size_t cell) { return static_cast<double>(cell) + 0.5; }

void link_lane(Panel& panel, size_t lane, double x) {
  panel.links.push_back({{middle_of(lane), kLanesEnd}, {x, kMemoryStart}});
}

/// Sectors stand in address order. Untouched ones are left out, and a gap stands for each run of them.
double add_sectors(Panel& panel, const Access& access) {
  constexpr double kGap = 0.35;
  const Touched sectors = touched_units(access, kSectorBytes);
  std::map<uint64_t, double> starts;
  double length = 0;
  for (const auto& [sector, lanes] : sectors) {
    if (!starts.empty() && !sectors.contains(sector - 1)) length += kGap;
    starts[sector] = length++;
  }
  const double size = std::min(kWarpSize / std::max(length, 1.0), 8.0);
  const double margin = (kWarpSize - size * length) / 2;
  const double bottom = kMemoryStart + kMemoryHeight;
  const double inner = size - 0.08;

  panel.x.label =
      fmt::format("{} of 32 bytes, by byte offset in {}", report::counted(sectors.size(), "sector"),
                  access.buffer.empty() ? "the buffer" : "“" + shortened(access.buffer) + "”");
  for (const auto& [sector, lanes] : sectors) {
    const double left = margin + size * starts[sector];
    panel.boxes.push_back({{left, kMemoryStart}, {left + inner, bottom}, colour::kOrange});
    if (left < kWarpSize - 1.5 && (panel.x.ticks.empty() || left - panel.x.ticks.back().at >= 3)) {
      panel.x.ticks.push_back({left, report::with_commas(sector * kSectorBytes)});
    }
    const auto x_of = [&, start = sector * kSectorBytes](uint64_t byte) {
      return left + inner * static_cast<double>(std::clamp(byte, start, start + kSectorBytes) - start) /
                        kSectorBytes;
    };
    for (const size_t lane : lanes) {
      const auto offset = static_cast<uint64_t>(access.example.offsets[lane]);
      const double from = x_of(offset);
      const double to = x_of(offset + access.width);
      panel.boxes.push_back({{from, kMemoryStart}, {to, bottom}, colour::kBlue});
      link_lane(panel, lane, (from + to) / 2);
    }
  }
  return bottom;
}

/// Each bank has a stack of the distinct words requested from it.
double add_banks(Panel& panel, const Access& access) {
  const Touched words = touched_units(access, kWordBytes);
  std::array<size_t, kBanks> piles{};
  for (const auto& [word, lanes] : words) ++piles[word % kBanks];
  const size_t deepest = std::max<size_t>(1, std::ranges::max(piles));
  const size_t even_depth = (words.size() + kBanks - 1) / kBanks;
  const double step = std::min(18.0, 112.0 / static_cast<double>(deepest));
  const double bottom = kMemoryStart + step * static_cast<double>(deepest);

  panel.x.label = fmt::format("Bank (the busiest serves {})", report::counted(deepest, "distinct word"));
  for (size_t bank = 0; bank < kBanks; ++bank) {
    const auto left = static_cast<double>(bank);
    panel.boxes.push_back({{left + 0.05, kMemoryStart}, {left + 0.95, bottom}, colour::kPanel});
    panel.x.ticks.push_back({middle_of(bank), std::to_string(bank)});
  }
  piles = {};
  for (const auto& [word, lanes] : words) {
    const size_t bank = word % kBanks;
    const size_t depth = piles[bank]++;
    const Point corner{static_cast<double>(bank) + 0.05, kMemoryStart + step * static_cast<double>(depth)};
    panel.boxes.push_back({corner,
                           {corner.x + 0.9, corner.y + step - std::min(1.0, step / 3)},
                           depth < even_depth ? colour::kBlue : colour::kVermilion,
                           lanes.size() == 1 ? std::to_string(lanes[0]) : fmt::format("×{}", lanes.size())});
    for (const size_t lane : lanes) {
      const bool starts_here = static_cast<uint64_t>(access.example.offsets[lane]) / kWordBytes == word;
      if (starts_here) link_lane(panel, lane, middle_of(bank));
    }
  }
  return bottom;
}

Probe probe_lane(const Access& access, Point at) {
  const auto lane = cell_at(at.x, access.example.offsets.size());
  if (!lane || at.y > kLanesEnd) return {access.expression};
  const int64_t offset = access.example.offsets[*lane];
  if (offset < 0) return {fmt::format("Lane {} is inactive", *lane)};
  const std::string target = access.space == report::Space::shared
                                 ? fmt::format("bank {}", offset / kWordBytes % kBanks)
                                 : fmt::format("sector {}", offset / kSectorBytes);
  return {fmt::format("Lane {}: {} at offset {}, in {}", *lane, report::counted(access.width, "byte"),
                      report::with_commas(offset), target)};
}

std::string title_of(const report::Line& line, const Access& access) {
  const auto each = [&](uint64_t total) {
    return report::readable_count(report::per_request(access, total));
  };
  return fmt::format("{} · {} {}{} · {} per request: {}, ideal {} · warp {} of block {}",
                     shortened(location_label(line)), access.space, access.operation,
                     access.buffer.empty() ? "" : ", " + shortened(access.buffer),
                     access.space == report::Space::shared ? "wavefronts" : "sectors", each(access.actual),
                     each(access.ideal), access.example.warp, access.example.block);
}

}  // namespace

Row warp_picture(const report::Line& line, const Access& access) {
  Panel panel{.title = title_of(line, access), .x = named_axis("", 0, kWarpSize)};
  panel.x.has_line = false;
  for (size_t lane = 0; lane < access.example.offsets.size(); ++lane) {
    const bool is_active = access.example.offsets[lane] >= 0;
    const auto left = static_cast<double>(lane);
    panel.boxes.push_back({{left + 0.05, 0},
                           {left + 0.95, kLanesEnd},
                           is_active ? colour::kRule : colour::kPanel,
                           is_active ? std::to_string(lane) : "–"});
  }
  const bool is_shared = access.space == report::Space::shared;
  const double bottom = is_shared ? add_banks(panel, access) : add_sectors(panel, access);
  panel.y =
      named_axis("", bottom, 0,
                 {{kLanesEnd / 2, "Lanes"}, {(kMemoryStart + bottom) / 2, is_shared ? "Words" : "Sectors"}});
  panel.y.has_line = false;
  panel.probe = [&access](Point at) { return probe_lane(access, at); };
  return {static_cast<int>(bottom) + kTitleAndAxis, {std::move(panel)}};
}

}  // namespace warpglass::views
