#pragma once

#include "core/sim/events/events.h"

namespace warpglass::events {

/// For a launch whose events are of no interest, and a base for those who want only some of them.
class Unobserved : public Observer {
 public:
  void observe_sm(unsigned /*worker*/, const SmBatch& /*batch*/) override {}
  void observe_l2(std::span<const L2Access> /*accesses*/) override {}
  void observe_sync(std::span<const SyncEvent> /*events*/) override {}
};

}  // namespace warpglass::events
