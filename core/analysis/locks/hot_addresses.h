#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>

#include "core/analysis/locks/lock_finder.h"

namespace warpglass::analysis {

/// The words that atomics update most.
class HotAddresses {
 public:
  void observe(const events::SyncEvent& event);
  void finish(const events::LaunchInfo& launch, const LockFinder& locks, report::Kernel& kernel) const;

 private:
  struct Count {
    uint64_t updates = 0;
    uint32_t instruction = 0;
    events::Word first;  ///< With its block, if it is shared.
  };

  boost::unordered_flat_map<events::Word, Count> counts_;
  bool is_cut_ = false;
};

}  // namespace warpglass::analysis
