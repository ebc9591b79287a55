#pragma once

#include <deque>

#include "core/predict/sampling/schedule.h"
#include "core/sim/cache/l2.h"

namespace warpglass::sampling {

/// Gives the caches the lines that were touched last before the schedule's time, by going back through its
/// resident blocks and those that `ended` lately, the latest last. `glance` is a time in which few are
/// touched.
void warm_up(const Subject& subject, const Census& census, const Schedule& schedule,
             const std::deque<Schedule::Life>& ended, double glance, sim::Machine& machine, cache::L2& l2);

}  // namespace warpglass::sampling
