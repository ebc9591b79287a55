#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <span>

#include "core/analysis/locks/lock_finder.h"

namespace warpglass::analysis {

/// The words that atomics update most.
class HotAddresses {
 public:
  void observe(const events::SyncEvent& event);
  void observe(std::span<const events::Update> updates);
  void finish(const events::LaunchInfo& launch, const LockFinder& locks, report::Kernel& kernel) const;

 private:
  struct Count {
    uint64_t updates = 0;
    uint32_t instruction = 0;
    events::Word first;  ///< With its block, if it is shared.
  };

  void add(events::Update update, uint64_t times);

  boost::unordered_flat_map<events::Word, Count> counts_;
  bool is_cut_ = false;
};

}  // namespace warpglass::analysis
