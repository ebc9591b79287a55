#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <vector>

#include "core/predict/explore/recorder.h"
#include "core/report/replay/culprits.h"

namespace warpglass::explore {

/// What the recorders for sets and for a bin have in common: following one level of cache within the query's
/// time, and naming its lines.
class CulpritRecorder : public Recorder {
 public:
  void on_request(const SeenRequest& seen) final;
  void on_l2(const events::L2Access& access, const analysis::Touch& touch) final;
  bool is_done(events::Cycle now) const final;
  void finish(report::Detail& detail, std::optional<events::Cycle> ends_at) final;

 protected:
  /// These bound a recorder to about 200 MiB.
  static constexpr size_t kMaxLines = 1 << 18;
  static constexpr size_t kMaxRemembered = 3 << 20;
  static constexpr size_t kMaxListed = 6;

  using SectorsByLine = boost::unordered_flat_map<events::LineId, events::SectorMask>;

  CulpritRecorder(const Question& question, report::CacheLevel level);

  /// `cache` is the SM for L1, and 0 for L2. It is also called outside the query's time.
  virtual void on_access(uint32_t cache, const events::Requester& who, const events::LineAccess& access,
                         const analysis::Touch& touch) = 0;
  /// Completes `found_`.
  virtual void sum_up() = 0;

  bool is_in_time(events::Cycle cycle) const { return !time_ || time_->contains(cycle); }
  /// The entry, or null if it is new and the table is full.
  auto* entry_in(auto& table, const auto& key, size_t max_size) {
    if (table.size() < max_size) return &table[key];
    const auto found = table.find(key);
    found_.is_cut |= found == table.end();
    return found != table.end() ? &found->second : nullptr;
  }

  /// One past the launch's buffers for local memory.
  uint32_t buffer_of(events::LineId line) const;
  std::string name_of(uint32_t buffer) const;
  report::ByteRange bytes_of(events::LineId line, events::SectorMask sectors) const;
  /// The same for all instructions of one source line.
  uint32_t location_of(uint32_t instruction) const { return locations_[instruction]; }
  report::LineOfSource source_at(uint32_t location) const;
  void mark(const SectorsByLine& lines);

  const events::LaunchInfo& launch_;
  const report::CacheLevel level_;
  report::Culprits found_;

 private:
  std::optional<report::Cycles> time_;
  std::vector<std::pair<events::LineId, uint32_t>> buffer_starts_;  ///< Ascending.
  std::vector<uint32_t> locations_;
};

std::unique_ptr<Recorder> new_set_recorder(const Question& question, const report::ChosenSets& sets);
std::unique_ptr<Recorder> new_bin_recorder(const Question& question, const report::ChosenBin& bin);

}  // namespace warpglass::explore
