#include "core/sim/cache/victims.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

namespace warpglass::cache {

void put_oldest_last(Victims& victims) {
  // Ages are in no order that a branch predictor could learn.
  boost::sort::pdqsort_branchless(victims.begin(), victims.end(),
                                  [](Victim one, Victim other) { return one.is_newer_than(other); });
}

}  // namespace warpglass::cache
