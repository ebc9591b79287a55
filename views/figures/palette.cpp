#include "views/figures/palette.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

namespace warpglass::views {
namespace {

constexpr std::array<int, 3> kChannelShifts = {0, 8, 16};
constexpr int kHeatLevels = 255;

struct Twin {
  Colour light;
  Colour dark;
};

constexpr Twin kPaperTwin = {colour::kPaper, 0x1b2027};
constexpr Twin kInkTwin = {colour::kInk, 0xe6eaef};

// The hues are lightened to read as text, and sky more than blue so that the two stay apart.
constexpr std::array<Twin, 12> kTwins = {{kPaperTwin,
                                          kInkTwin,
                                          {colour::kPanel, 0x252b34},
                                          {colour::kRule, 0x3b444f},
                                          {colour::kNeutral, 0x6f7a86},
                                          {colour::kFaintInk, 0xa5b0bc},
                                          {colour::kBlue, 0x3a9bdc},
                                          {colour::kOrange, 0xf0b030},
                                          {colour::kGreen, 0x1cb487},
                                          {colour::kPurple, 0xd98bb8},
                                          {colour::kSky, 0xa2dbf8},
                                          {colour::kVermilion, 0xf0702f}}};

double channel(Colour value, int shift) { return (value >> shift) & 0xff; }

/// In both themes, a higher level has more contrast with the background.
Colour heat_level(int level, Theme theme) {
  static constexpr std::array<Twin, 5> kStops = {{{0xf3f6b8, 0x2c3c74},
                                                  {0x9ad6b4, 0x2569b0},
                                                  {0x36abc3, 0x36abc3},
                                                  {0x2261aa, 0x9ad6b4},
                                                  {0x0b1f5c, 0xf8fac0}}};
  const double position = 1.0 * level / kHeatLevels * (kStops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(position), kStops.size() - 2);
  const auto side = theme == Theme::light ? &Twin::light : &Twin::dark;
  return blend(kStops[below].*side, kStops[below + 1].*side, position - static_cast<double>(below));
}

const std::unordered_map<Colour, Colour>& dark_twins() {
  static const auto twins = [] {
    std::unordered_map<Colour, Colour> all;
    for (int level = 0; level <= kHeatLevels; ++level)
      all[heat_level(level, Theme::light)] = heat_level(level, Theme::dark);
    for (const Twin& twin : kTwins) all[twin.light] = twin.dark;
    return all;
  }();
  return twins;
}

/// If `value` is a named colour thinned with paper, the same mixture of their dark twins.
std::optional<Colour> dark_wash(Colour value) {
  double min_error = 1.5;  // what rounding three channels can leave
  std::optional<Colour> wash;
  for (const Twin& twin : kTwins) {
    double along = 0;
    double length = 0;
    double distance = 0;
    for (const int shift : kChannelShifts) {
      const double full = 255 - channel(twin.light, shift);
      const double given = 255 - channel(value, shift);
      along += full * given;
      length += full * full;
      distance += given * given;
    }
    if (length == 0 || along > length) continue;
    const double error = distance - along * along / length;
    if (error >= min_error) continue;
    min_error = error;
    wash = blend(kPaperTwin.dark, twin.dark, along / length);
  }
  return wash;
}

/// Keeps the hue, and inverts the lightness between the dark theme's paper and ink.
Colour inverted(Colour value) {
  const auto [minimum, maximum] = std::minmax({channel(value, 0), channel(value, 8), channel(value, 16)});
  Colour result = 0;
  for (const int shift : kChannelShifts) {
    const double share = (channel(value, shift) + 255 - minimum - maximum) / 255;
    const double level = std::lerp(channel(kPaperTwin.dark, shift), channel(kInkTwin.dark, shift), share);
    result |= static_cast<Colour>(std::lround(level)) << shift;
  }
  return result;
}

}  // namespace

Colour themed(Colour value, Theme theme) {
  if (theme == Theme::light) return value;
  if (const auto twin = dark_twins().find(value); twin != dark_twins().end()) return twin->second;
  const std::optional<Colour> wash = dark_wash(value);
  return wash ? *wash : inverted(value);
}

Colour blend(Colour from, Colour to, double share) {
  Colour mixed = 0;
  for (const int shift : kChannelShifts) {
    mixed |= static_cast<Colour>(std::lround(std::lerp(channel(from, shift), channel(to, shift), share)))
             << shift;
  }
  return mixed;
}

Colour heat(double share) {
  static const auto levels = [] {
    std::array<Colour, kHeatLevels + 1> all{};
    for (int level = 0; level <= kHeatLevels; ++level) all[level] = heat_level(level, Theme::light);
    return all;
  }();
  return share > 0 ? levels[std::lround(std::min(share, 1.0) * kHeatLevels)] : colour::kPanel;
}

Colour ink_on(Colour fill) {
  const double luma = 0.299 * channel(fill, 16) + 0.587 * channel(fill, 8) + 0.114 * channel(fill, 0);
  return luma > 130 ? colour::kInk : colour::kPaper;
}

Colour ink_of(Verdict verdict) {
  if (verdict == Verdict::none) return colour::kFaintInk;
  return verdict == Verdict::better ? colour::kBlue : colour::kVermilion;
}

std::string css(Colour value) { return fmt::format("#{:06x}", value); }

}  // namespace warpglass::views
