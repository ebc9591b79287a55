#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/figures/activity/seating.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

size_t colour_of_wave(const Seating& seating, uint64_t wave) {
  return seating.is_partial(wave) ? 2 : wave % 2;
}

double pixel_across(const Viewport& view, double cycle) { return (cycle - view.x.from) / view.x_per_pixel(); }
double pixel_down(const Viewport& view, double row) {
  return (row - view.y.from) / view.y.size() * view.height;
}

/// The mean number of blocks of each colour in each pixel of a stripe.
class Coverage {
 public:
  explicit Coverage(const Viewport& view) : view_(view), steps_(view.width + size_t{2}) {}

  void add(Range cycles, size_t hue, double blocks) {
    step(cycles.from, hue, blocks);
    step(cycles.to, hue, -blocks);
  }

  /// A pixel takes its commonest colour, in a shade for the share of the slots that are in use.
  std::vector<Colour> take_pixels(double slots) {
    std::vector<Colour> pixels(view_.width);
    Blocks blocks{};
    for (size_t x = 0; x < pixels.size(); ++x) {
      for (size_t hue = 0; hue < blocks.size(); ++hue) blocks[hue] += steps_[x][hue];
      const double share = std::clamp((blocks[0] + blocks[1] + blocks[2]) / slots, 0.0, 1.0);
      pixels[x] = shades()[std::ranges::max_element(blocks) - blocks.begin()]
                          [static_cast<size_t>(share * kShades + 0.99)];
    }
    std::ranges::fill(steps_, Blocks{});
    return pixels;
  }

 private:
  using Blocks = std::array<double, kWaveColours.size()>;
  static constexpr size_t kShades = 16;
  using Shades = std::array<std::array<Colour, kShades + 1>, kWaveColours.size()>;

  static const Shades& shades() {
    static const Shades all = [] {
      Shades made;
      for (size_t hue = 0; hue < made.size(); ++hue) {
        made[hue][0] = colour::kPanel;
        for (size_t shade = 1; shade <= kShades; ++shade)
          made[hue][shade] =
              blend(colour::kPaper, kWaveColours[hue], 0.25 + 0.75 * static_cast<double>(shade) / kShades);
      }
      return made;
    }();
    return all;
  }

  void step(double cycle, size_t hue, double blocks) {
    const double x = std::clamp(pixel_across(view_, cycle), 0.0, 1.0 * view_.width);
    const auto pixel = static_cast<size_t>(x);
    steps_[pixel][hue] += blocks * (1 - (x - std::floor(x)));
    steps_[pixel + 1][hue] += blocks * (x - std::floor(x));
  }

  const Viewport& view_;
  std::vector<Blocks> steps_;  ///< From one pixel to the next.
};

void cover_sm(const Seating& seating, size_t sm, Coverage& coverage) {
  for (const Seating::Seat& seat : seating.sms[sm])
    coverage.add(seat.cycles(), colour_of_wave(seating, seat.wave), 1);
  if (sm >= seating.activity.resident.size()) return;
  const auto width = static_cast<double>(seating.activity.column_width);
  double start = 0;
  for (const double blocks : seating.activity.resident[sm]) {
    coverage.add({start, start + width}, 0, blocks);
    start += width;
  }
}

Picture shaded_sms(const Seating& seating, const Viewport& view, size_t first, size_t last) {
  const auto top_of = [&](size_t sm) {
    return static_cast<int>(
        std::clamp(std::round(pixel_down(view, static_cast<double>(sm))), 0.0, 1.0 * view.height));
  };
  Picture picture;
  Coverage coverage(view);
  for (size_t sm = first; sm < last; ++sm) {
    cover_sm(seating, sm, coverage);
    if (top_of(sm + 1) == top_of(first)) continue;
    picture.stripes.push_back({top_of(first), top_of(sm + 1),
                               coverage.take_pixels(static_cast<double>((sm + 1 - first) * seating.slots))});
    first = sm + 1;
  }
  return picture;
}

Picture single_blocks(const Seating& seating, const Viewport& view, size_t first, size_t last) {
  constexpr double kMinWidthForGap = 4;
  constexpr double kMinWidthForText = 16;
  Picture picture{.stripes = {{0, view.height, {colour::kPanel}}}};
  for (size_t sm = first; sm < last; ++sm) {
    for (const Seating::Seat& seat : seating.sms[sm]) {
      const double left = std::max(0.0, pixel_across(view, seat.cycles().from));
      const double right = std::min(1.0 * view.width, pixel_across(view, seat.cycles().to));
      if (right < left) continue;
      const Range rows = seating.rows_of(seat);
      picture.boxes.push_back(
          {{left, pixel_down(view, rows.from)},
           {right - (right - left >= kMinWidthForGap ? 1 : 0), pixel_down(view, rows.to) - 1},
           kWaveColours[colour_of_wave(seating, seat.wave)],
           right - left >= kMinWidthForText ? std::to_string(seat.block) : ""});
    }
    const double bottom = pixel_down(view, static_cast<double>(sm + 1));
    if (seating.slots > 1)
      picture.boxes.push_back({{0, bottom - 1}, {1.0 * view.width, bottom}, colour::kInk});
  }
  return picture;
}

bool shows_each_block(const Seating& seating, const Viewport& view) {
  constexpr double kMinSlotPixels = 2.5;
  return !seating.activity.blocks.empty() && view.height / view.y.size() / seating.slots >= kMinSlotPixels;
}

}  // namespace

Picture draw_blocks(const Seating& seating, const Viewport& view) {
  const auto first = static_cast<size_t>(std::max(0.0, view.y.from));
  const size_t last = std::min(seating.sms.size(), static_cast<size_t>(std::ceil(view.y.to)));
  return (shows_each_block(seating, view) ? single_blocks : shaded_sms)(seating, view, first, last);
}

Probe probe_blocks(const Seating& seating, const Viewport& view, Point at) {
  const auto sm = cell_at(at.y, seating.sms.size());
  if (!sm) return {};
  const auto& resident = seating.activity.resident;
  if (*sm < resident.size()) {
    const uint64_t width = seating.activity.column_width;
    const auto column = cell_at(at.x, resident[*sm].size(), static_cast<double>(width));
    if (!column) return {};
    return {fmt::format("SM {}, {}\n{:.2f} of {} blocks resident, on average", *sm,
                        report::TimeScale(seating.kernel).range(*column * width, (*column + 1) * width - 1),
                        resident[*sm][*column], seating.slots)};
  }
  const Seating::Seat* nearest = nullptr;
  const auto distance = [&](const Seating::Seat& seat) {
    return std::abs(seat.slot + 0.5 - (at.y - seat.sm) * seating.slots);
  };
  for (const Seating::Seat& seat : seating.sms[*sm]) {
    const bool is_there =
        seat.cycles().from <= at.x + view.x_per_pixel() && seat.cycles().to >= at.x - view.x_per_pixel();
    if (is_there && (nearest == nullptr || distance(seat) < distance(*nearest))) nearest = &seat;
  }
  if (nearest == nullptr) return {fmt::format("SM {} holds no block", *sm)};
  if (shows_each_block(seating, view) && distance(*nearest) > 0.5)
    return {fmt::format("A free slot of SM {}", *sm)};
  return {block_title(seating.kernel, nearest->block) + '\n' + seat_text(seating.kernel, *nearest),
          {.block = nearest->block}};
}

}  // namespace warpglass::views
