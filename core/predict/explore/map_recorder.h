#pragma once

#include <mutex>
#include <stop_token>

#include "core/predict/explore/locator.h"
#include "core/report/replay/element_maps.h"
#include "core/sim/census/census.h"

namespace warpglass::explore {

/// Maps who touches the elements of each array. It follows a replay, or for a sampled launch a census.
class MapRecorder final : public Recorder, public sim::CensusObserver {
 public:
  enum class Part { whole, close_ups };

  /// The query asks for arrays.
  MapRecorder(const Question& question, Part part, bool is_census, std::stop_token stop);

  void on_request(const SeenRequest& seen) override;
  void on_l2(const events::L2Access& access, const analysis::Touch& touch) override;
  bool is_done(events::Cycle now) const override { return has_passed(time_, now); }
  void finish(report::Detail& detail, std::optional<events::Cycle> ends_at) override;

  void observe(unsigned worker, const sim::BlockClass& blocks, const sim::RepeatedRequest& request) override;
  void end_class(unsigned /*worker*/, const sim::BlockClass& /*blocks*/,
                 std::span<const uint64_t> /*warp_steps*/) override {}

 private:
  /// Who makes some accesses, and how many each lane makes.
  struct Toucher {
    const events::Request& request;
    uint64_t block = 0;
    bool has_other_blocks = false;
    uint64_t times = 1;
    std::optional<uint16_t> sm;
  };

  void add_run(report::ElementMap& map, int64_t start, int64_t end, uint64_t lanes, const Toucher& toucher);
  void add_time(report::ElementMap& map, int64_t start, int64_t end, uint64_t lanes,
                events::Cycle time) const;
  void add_caching(report::CacheLevel level, const events::LineAccess& access, const analysis::Touch& touch);

  const events::LaunchInfo& launch_;
  Locator locator_;
  Part part_;
  report::Cycles time_;
  std::stop_token stop_;
  std::vector<uint32_t> line_bits_;  ///< By memory instruction.
  std::shared_ptr<report::ElementMaps> maps_ = std::make_shared<report::ElementMaps>();
  std::mutex census_mutex_;
};

}  // namespace warpglass::explore
