#pragma once

#include "core/sim/machine/requests.h"

namespace warpglass::sim {

/// Whether an access has to be reported, for locks, hot addresses or hang detection.
inline bool is_reported(const Context& context, const Access& access) {
  return access.is_polled || (access.steers && !context.sm.watches.empty());
}

/// Reports what one lane did to the word at `offset`. The event needs only its kind and its values.
void report_word(Context& context, const Op& op, const Piece& piece, uint32_t lane, uint64_t offset,
                 events::SyncEvent event);

}  // namespace warpglass::sim
