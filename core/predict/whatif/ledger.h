#pragma once

#include <mutex>
#include <set>

#include "core/predict/whatif/rehearsal.h"
#include "core/predict/whatif/runs.h"

namespace warpglass::whatif {

struct Fused {
  launch::BoundLaunch launch;
  std::vector<uint32_t> starts;  ///< Of each body, in the instructions.
  sim::BufferSet contested = 0;  ///< What one body writes and another reaches.
};

/// Keeps a fused launch's accesses to its contested buffers, as runs, and finds their first conflict. If the
/// runs are too many, it keeps those of the lower addresses, and needs the launch again for the others.
class Ledger final : public EveryBlock {
 public:
  static constexpr size_t kMaxRuns = 6 << 20;

  struct Refusal {
    Conflict conflict;
    uint32_t buffer = 0;
    uint64_t byte = 0;
  };

  Ledger(const Fused& fused, const sim::Program& program, uint32_t temporary, std::stop_token stop,
         size_t max_runs = kMaxRuns);

  void observe_sm(unsigned worker, const events::SmBatch& batch) override;
  void observe(unsigned worker, const sim::BlockClass& blocks, const sim::RepeatedRequest& request) override;
  void end_class(unsigned worker, const sim::BlockClass& blocks, std::span<const uint64_t> steps) override;
  void end_launch() override;

  bool has_verdict() const { return refusal_ || from_ == kNoEnd; }
  const std::optional<Refusal>& refusal() const { return refusal_; }

 private:
  static constexpr int64_t kNoEnd = int64_t{1} << 62;

  struct Repeat {
    int64_t words = 0;
    int64_t threads = 0;
    int64_t time = 0;
    int64_t count = 1;
  };

  struct OpenClass {
    uint64_t first = 0;
    std::deque<Run> runs;
  };

  bool is_contested(const events::Request& request) const;
  bool is_ordered(const events::Request& request) const;
  void add_request(const events::Request& request, uint64_t block, uint64_t time, std::deque<Run>& runs);
  void add_run(Run run, Repeat vector, Repeat lanes, std::deque<Run>& runs);
  void make_room();

  const Fused& fused_;
  const sim::Program& program_;
  uint32_t temporary_;
  std::stop_token stop_;
  size_t max_runs_;
  int word_bits_ = 3;
  std::vector<uint16_t> bodies_;  ///< Of each memory instruction.
  bool needs_order_ = false;      ///< The bodies' order does not put the temporary's stores before its loads.

  std::mutex mutex_;
  int64_t from_ = 0;  ///< The words that are kept this time.
  int64_t to_ = kNoEnd;
  std::deque<Run> runs_;
  size_t compacted_ = 0;
  std::set<Run::Step> steps_;
  std::vector<Repeat> repeats_;  ///< Of the request that is being added.
  std::vector<Repeat> nesting_;
  std::map<unsigned, OpenClass> open_classes_;  ///< By worker.
  std::map<uint32_t, uint64_t> sm_requests_;
  std::optional<Refusal> refusal_;
};

}  // namespace warpglass::whatif
