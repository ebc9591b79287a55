#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "views/selection/selection.h"

namespace warpglass::views {

using Colour = uint32_t;  ///< 0xRRGGBB

namespace colour {

inline constexpr Colour kPaper = 0xffffff;
inline constexpr Colour kPanel = 0xf3f5f7;
inline constexpr Colour kRule = 0xd9dee4;
inline constexpr Colour kNeutral = 0xa9b2bc;
inline constexpr Colour kFaintInk = 0x5b6672;
inline constexpr Colour kInk = 0x1c2530;

// Okabe and Ito's hues, which stay apart in the common kinds of colour blindness.
inline constexpr Colour kBlue = 0x0072b2;
inline constexpr Colour kOrange = 0xe69f00;
inline constexpr Colour kGreen = 0x009e73;
inline constexpr Colour kPurple = 0xcc79a7;
inline constexpr Colour kSky = 0x56b4e9;
inline constexpr Colour kVermilion = 0xd55e00;
inline constexpr std::array<Colour, 6> kSeries = {kBlue, kOrange, kGreen, kPurple, kSky, kVermilion};

/// In the order of report::kSharingClasses and of report::kMissCauses.
inline constexpr std::array<Colour, 5> kSharing = {kNeutral, kBlue, kSky, kOrange, kPurple};
inline constexpr std::array<Colour, 5> kMisses = {kNeutral, kOrange, kVermilion, kSky, kPurple};

}  // namespace colour

enum class Theme { light, dark };

/// Figures and pages are described in the light theme's colours. This is how one of them is shown.
Colour themed(Colour value, Theme theme);

/// `from` at 0, `to` at 1.
Colour blend(Colour from, Colour to, double share);

/// A scale that darkens steadily from just above 0 to 1. Exactly 0 is grey, so that a little differs from
/// none.
Colour heat(double share);

/// Ink or paper, whichever can be read on that fill.
Colour ink_on(Colour fill);

Colour ink_of(Verdict verdict);

std::string css(Colour value);  ///< "#0072b2"

}  // namespace warpglass::views
