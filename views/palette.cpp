#include "views/palette.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace warpglass::views {
namespace {

double channel(Colour value, int shift) { return (value >> shift) & 0xff; }

}  // namespace

Colour themed(Colour value, Theme theme) {
  if (theme == Theme::light) return value;
  switch (value) {
    case colour::kPaper: return 0x1b2027;
    case colour::kPanel: return 0x252b34;
    case colour::kRule: return 0x3b444f;
    case colour::kNeutral: return 0x6f7a86;
    case colour::kFaintInk: return 0xa5b0bc;
    case colour::kInk: return 0xe6eaef;
    case colour::kBlue: return 0x3a9bdc;
    default: return value;
  }
}

Colour blend(Colour from, Colour to, double share) {
  Colour mixed = 0;
  for (const int shift : {0, 8, 16}) {
    mixed |= static_cast<Colour>(std::lround(std::lerp(channel(from, shift), channel(to, shift), share)))
             << shift;
  }
  return mixed;
}

Colour heat(double share) {
  static constexpr std::array<Colour, 5> kStops = {0xf3f6b8, 0x9ad6b4, 0x36abc3, 0x2261aa, 0x0b1f5c};
  if (!(share > 0)) return colour::kPanel;
  const double place = std::min(share, 1.0) * (kStops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), kStops.size() - 2);
  return blend(kStops[below], kStops[below + 1], place - static_cast<double>(below));
}

Colour ink_on(Colour fill) {
  const double luma = 0.299 * channel(fill, 16) + 0.587 * channel(fill, 8) + 0.114 * channel(fill, 0);
  return luma > 130 ? colour::kInk : colour::kPaper;
}

std::string css(Colour value) { return fmt::format("#{:06x}", value); }

}  // namespace warpglass::views
