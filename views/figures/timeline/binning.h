#pragma once

#include "views/figures/figure.h"
#include "views/figures/timeline/timeline.h"

// A timeline's pictures. Their size follows the pixels in view and not the spans, and no span is too short
// to colour a pixel.
namespace warpglass::views {

namespace colour {
inline constexpr Colour kHolding = kBlue;
inline constexpr Colour kStolen = kInk;
inline constexpr Colour kFailing = kOrange;
inline constexpr Colour kWaiting = kNeutral;
}  // namespace colour

/// The rows in view, of which there is at least one.
Picture bin_visits(const Timeline& timeline, const Viewport& view);

/// The most threads that wait at once within each column of pixels.
Picture bin_waiters(const Timeline& timeline, const Viewport& view);

/// The most that wait at once between two times.
WaitStep peak_between(const Timeline& timeline, double from, double to);

}  // namespace warpglass::views
