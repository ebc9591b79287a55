#include "core/analysis/locks/lock_id.h"

#include "core/report/document/lock_text.h"

namespace warpglass::analysis {

std::string name_of(const events::LaunchInfo& launch, const LockId& id) {
  const events::LaunchInfo::Spot spot = launch.spot_of(id.word);
  return report::lock_name({.buffer = spot.name,
                            .offset = spot.offset,
                            .block = id.word.is_shared() ? std::optional(id.word.block()) : std::nullopt,
                            .bit = id.bit});
}

}  // namespace warpglass::analysis
