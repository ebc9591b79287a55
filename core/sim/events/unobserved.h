#pragma once

#include "core/sim/events/events.h"

namespace warpglass::events {

/// Ignores every event. It is also a base for observers that want only some of them.
class Unobserved : public Observer {
 public:
  void observe_sm(unsigned /*worker*/, const SmBatch& /*batch*/) override {}
  void observe_l2(std::span<const L2Access> /*accesses*/) override {}
  void observe_sync(std::span<const SyncEvent> /*events*/) override {}
};

}  // namespace warpglass::events
