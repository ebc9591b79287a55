#pragma once

#include <optional>
#include <vector>

#include "views/figures/figure.h"

namespace warpglass::views {

/// A launch's blocks, each in a slot of its SM. A wave is as many blocks as there are slots, in order of
/// start.
struct Seating {
  struct Seat {
    uint64_t block = 0;
    uint32_t sm = 0;
    uint32_t slot = 0;
    uint64_t wave = 0;  ///< From 0.
    Cycles life;

    Range cycles() const { return {static_cast<double>(life.from), static_cast<double>(life.to)}; }
  };

  /// The kernel must have an activity, and outlive it.
  Seating(const report::Kernel& launch, uint32_t device_sms);

  uint64_t wave_size() const { return uint64_t{slots} * sms.size(); }
  /// Whether the launch has more than one wave, and this is the last, which leaves slots empty.
  bool is_partial(uint64_t wave) const;
  /// On an axis with one unit for each SM.
  Range rows_of(const Seat& seat) const;
  const Seat* find(uint64_t block) const;
  /// From when fewer than half of the most blocks that were resident at once are left.
  uint64_t tail_start() const;

  const report::Kernel& kernel;
  const report::Activity& activity;
  uint64_t end;
  uint32_t slots = 1;                  ///< Per SM.
  std::vector<std::vector<Seat>> sms;  ///< Each SM's by start; empty if the report lists no blocks.
};

/// In order: odd waves, even waves, and a partial last one.
inline constexpr std::array<Colour, 3> kWaveColours = {colour::kBlue, colour::kSky, colour::kOrange};

/// Single blocks where a slot is a few pixels high, and otherwise a shade for the share of slots in use.
Picture draw_blocks(const Seating& seating, const Viewport& view);
Probe probe_blocks(const Seating& seating, const Viewport& view, Point at);

/// "Block (3, 2)".
std::string block_title(const report::Kernel& kernel, uint64_t block);
/// "SM 5, wave 2, 1.000 to 2.500 µs (1.500 µs)".
std::string seat_text(const report::Kernel& kernel, const Seating::Seat& seat);

}  // namespace warpglass::views
