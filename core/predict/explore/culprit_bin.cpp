// The pairs of source lines, and the elements, behind one bar of the reuse histogram.
#include <algorithm>
#include <map>

#include "core/analysis/reuse/cache_sums.h"
#include "core/analysis/reuse/sm_history.h"
#include "core/predict/explore/culprit_recorder.h"
#include "core/report/chosen_sets.h"

namespace warpglass::explore {
namespace {

class BinRecorder final : public CulpritRecorder {
 public:
  BinRecorder(const Question& question, const report::ChosenBin& bin)
      : CulpritRecorder(question, bin.level),
        from_(bin.from),
        horizon_(level_ == report::CacheLevel::l1 ? analysis::SmHistory::kHorizon : UINT64_MAX),
        last_touches_(level_ == report::CacheLevel::l1 ? launch_.sm_count : 1) {
    found_.marks_label = report::bin_label(question.kernel, bin);
  }

 private:
  static constexpr uint32_t kUnknown = UINT32_MAX;
  static constexpr uint32_t kEarlierLaunch = kUnknown - 1;

  /// The locations of the last touch and of this one, and the buffer.
  using Key = std::tuple<uint32_t, uint32_t, uint32_t>;
  struct Count {
    uint64_t accesses = 0;
    uint64_t first_sector = UINT64_MAX;  ///< In the device's memory.
    uint64_t last_sector = 0;
  };

  bool is_in_bin(const analysis::Touch& touch) const {
    if (touch.line == analysis::Toucher::nobody) return !from_;
    return from_ == std::min(analysis::start_of_bin(analysis::bin_of(touch.distance)), horizon_);
  }

  uint32_t exchange_location(uint32_t cache, events::LineId line, uint32_t location) {
    auto& touches = last_touches_[cache];
    if (touches.size() == kMaxRemembered / last_touches_.size()) touches.clear();
    return std::exchange(touches.try_emplace(line, kUnknown).first->second, location);
  }

  void on_access(uint32_t cache, const events::Requester& who, const events::LineAccess& access,
                 const analysis::Touch& touch) override {
    const uint32_t location = location_of(who.instruction);
    uint32_t last = from_ ? exchange_location(cache, access.line, location) : kUnknown;
    if (!is_in_bin(touch) || !is_in_time(who.time)) return;
    if (touch.line == analysis::Toucher::earlier_kernel) last = kEarlierLaunch;
    ++found_.accesses;
    Count& count = pairs_[{last, location, buffer_of(access.line)}];
    const uint64_t sector = uint64_t{access.line} * kSectorsPerLine;
    ++count.accesses;
    count.first_sector = std::min(count.first_sector, sector + std::countr_zero(access.sectors));
    count.last_sector = std::max(count.last_sector, sector + std::bit_width<uint32_t>(access.sectors >> 1));
    if (events::SectorMask* sectors = entry_in(touched_, access.line, kMaxLines)) *sectors |= access.sectors;
  }

  report::ByteRange bytes_of_sector(uint64_t sector) const {
    return bytes_of(sector / kSectorsPerLine, 1U << sector % kSectorsPerLine);
  }

  void sum_up() override {
    for (const auto& [key, count] : pairs_) {
      const auto [last, next, buffer] = key;
      report::ReusePair& pair = found_.pairs.emplace_back();
      if (last < kEarlierLaunch) pair.last = source_at(last);
      pair.is_after_earlier_launch = last == kEarlierLaunch;
      pair.next = source_at(next);
      pair.bytes = bytes_of_sector(count.first_sector);
      pair.bytes.to = bytes_of_sector(count.last_sector).to;
      pair.accesses = count.accesses;
    }
    std::ranges::stable_sort(found_.pairs, std::greater{}, &report::ReusePair::accesses);
    found_.pairs.resize(std::min(found_.pairs.size(), kMaxListed));
    found_.cache_lines = touched_.size();
    mark(touched_);
  }

  std::optional<uint64_t> from_;
  uint64_t horizon_;
  std::vector<boost::unordered_flat_map<events::LineId, uint32_t>> last_touches_;  ///< Locations, by cache.
  std::map<Key, Count> pairs_;
  SectorsByLine touched_;
};

}  // namespace

std::unique_ptr<Recorder> new_bin_recorder(const Question& question, const report::ChosenBin& bin) {
  return std::make_unique<BinRecorder>(question, bin);
}

}  // namespace warpglass::explore
