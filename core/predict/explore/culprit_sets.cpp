// The lines that use some sets, and which of them evict which.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/analysis/reuse/cache_sums.h"
#include "core/predict/explore/culprit_recorder.h"
#include "core/report/chosen_sets.h"

namespace warpglass::explore {
namespace {

class SetRecorder final : public CulpritRecorder {
 public:
  SetRecorder(const Question& question, const report::ChosenSets& chosen)
      : CulpritRecorder(question, chosen.level),
        sets_(report::sets_of(question.kernel, chosen)),
        label_(report::sets_label(question.kernel, chosen)),
        capacity_(level_ == report::CacheLevel::l1 ? launch_.l1.lines()
                                                   : launch_.l2.lines() / launch_.l2.partitions) {}

  void on_l1_allocations(uint32_t sm, std::span<const cache::Allocation> allocations) override {
    if (level_ != report::CacheLevel::l1) return;
    for (const cache::Allocation& allocation : allocations) on_allocation(sm, allocation);
  }

  // A line may be held in a set of each partition.
  void on_l2_allocations(std::span<const cache::Allocation> allocations) override {
    if (level_ != report::CacheLevel::l2) return;
    for (const cache::Allocation& allocation : allocations) on_allocation(allocation.set, allocation);
  }

 private:
  struct Use {
    uint64_t accesses = 0;
    uint64_t misses = 0;
    uint64_t refetches = 0;
    uint32_t location = 0;  ///< Of most of its accesses, by a running majority vote.
    uint32_t lead = 0;
    events::SectorMask sectors = 0;
    bool has_evicted = false;  ///< A line that was then fetched again.

    void vote_for(uint32_t candidate) {
      if (lead == 0) location = candidate;
      lead = location == candidate ? lead + 1 : lead - 1;
    }
  };

  struct Eviction {
    events::LineId by = 0;
    uint32_t location = 0;
  };

  using Two = std::pair<uint32_t, uint32_t>;

  void on_access(uint32_t /*cache*/, const events::Requester& who, const events::LineAccess& access,
                 const analysis::Touch& touch) override {
    if (!sets_.contains(access.set) || !is_in_time(who.time)) return;
    ++found_.accesses;
    if (access.missed != 0 &&
        analysis::cause_of_miss(access, touch, capacity_) == &report::MissCauses::conflict)
      ++found_.conflict_misses;
    Use* use = entry_in(uses_, access.line, kMaxLines);
    if (use == nullptr) return;
    ++use->accesses;
    use->misses += access.missed != 0 ? 1 : 0;
    use->sectors |= access.sectors;
    use->vote_for(location_of(who.instruction));
  }

  void on_allocation(uint32_t holder, const cache::Allocation& allocation) {
    if (!sets_.contains(allocation.set)) return;
    if (const auto found = evictions_.find({holder, allocation.line}); found != evictions_.end()) {
      if (is_in_time(allocation.time)) count_refetch(allocation, found->second);
      evictions_.erase(found);
    }
    if (allocation.evicted == cache::kNoLine) return;
    if (evictions_.size() == kMaxRemembered) {
      evictions_.clear();
      found_.is_cut = true;
    }
    evictions_[{holder, allocation.evicted}] = {allocation.line, location_of(allocation.instruction)};
  }

  void count_refetch(const cache::Allocation& allocation, Eviction eviction) {
    const uint32_t location = location_of(allocation.instruction);
    ++found_.refetches;
    ++by_buffers_[{buffer_of(eviction.by), buffer_of(allocation.line)}][{eviction.location, location}];
    if (uint64_t* count = entry_in(by_lines_, Two{allocation.line, eviction.by}, 4 * kMaxLines)) ++*count;
    if (Use* evictor = entry_in(uses_, eviction.by, kMaxLines)) evictor->has_evicted = true;
    if (Use* victim = entry_in(uses_, allocation.line, kMaxLines)) {
      ++victim->refetches;
      if (victim->accesses == 0) victim->location = location;
    }
  }

  /// In the evictions, if there are any.
  bool takes_part(const Use& use) const {
    return found_.refetches == 0 || use.refetches != 0 || use.has_evicted;
  }

  report::ByteRange touched_bytes(events::LineId line) const {
    const auto found = uses_.find(line);
    return bytes_of(line, found != uses_.end() ? found->second.sectors : 0);
  }

  void list_conflicts() {
    for (const auto& [buffers, by_locations] : by_buffers_) {
      const Two chief =
          std::ranges::max_element(by_locations, {}, [](const auto& one) { return one.second; })->first;
      found_.conflicts.push_back(
          {name_of(buffers.first), name_of(buffers.second), source_at(chief.first), source_at(chief.second)});
      for (const auto& [locations, count] : by_locations) found_.conflicts.back().refetches += count;
    }
    std::ranges::stable_sort(found_.conflicts, std::greater{}, &report::BufferConflict::refetches);
    found_.conflicts.resize(std::min(found_.conflicts.size(), kMaxListed));
  }

  std::optional<report::ByteRange> chief_evictor(events::LineId victim) const {
    std::pair<uint64_t, events::LineId> chief;
    for (const auto& [lines, count] : by_lines_) {
      if (lines.first == victim) chief = std::max(chief, {count, lines.second});
    }
    return chief.first != 0 ? std::optional(touched_bytes(chief.second)) : std::nullopt;
  }

  void list_residents() {
    std::vector<std::pair<events::LineId, Use>> lines(uses_.begin(), uses_.end());
    std::erase_if(lines, [](const auto& one) { return one.second.accesses + one.second.refetches == 0; });
    found_.cache_lines = lines.size();
    std::erase_if(lines, [&](const auto& one) { return !takes_part(one.second); });
    std::ranges::sort(lines, std::greater{}, [](const auto& one) {
      return std::tuple(one.second.refetches, one.second.accesses, ~one.first);
    });
    // One buffer's lines are much alike, so each buffer's worst comes before any second.
    std::vector<bool> is_listed(launch_.buffers.size() + 1);
    std::vector<std::pair<events::LineId, Use>> firsts;
    std::erase_if(lines, [&](const auto& one) {
      const uint32_t buffer = buffer_of(one.first);
      if (is_listed[buffer]) return false;
      is_listed[buffer] = true;
      firsts.push_back(one);
      return true;
    });
    lines.insert(lines.begin(), firsts.begin(), firsts.end());
    lines.resize(std::min(lines.size(), kMaxListed));
    for (const auto& [line, use] : lines) {
      found_.residents.push_back({touched_bytes(line), source_at(use.location), use.accesses, use.misses,
                                  use.refetches, chief_evictor(line)});
    }
    std::ranges::stable_sort(found_.residents, std::greater{}, [](const report::SetResident& one) {
      return std::pair(one.refetches, one.accesses);
    });
  }

  void sum_up() override {
    list_conflicts();
    list_residents();
    SectorsByLine marked;
    for (const auto& [line, use] : uses_) {
      if (takes_part(use)) marked[line] = use.sectors;
    }
    mark(marked);
    found_.marks_label =
        fmt::format("{} {}", found_.refetches == 0 ? "In" : "Evicting each other in", label_);
  }

  report::SetRange sets_;
  std::string label_;
  uint64_t capacity_;
  boost::unordered_flat_map<events::LineId, Use> uses_;
  boost::unordered_flat_map<Two, Eviction>
      evictions_;                                      ///< By the SM or set that held the line, and the line.
  boost::unordered_flat_map<Two, uint64_t> by_lines_;  ///< Refetches, by victim and evictor.
  std::map<Two, std::map<Two, uint64_t>> by_buffers_;  ///< By evictor and victim, then by their locations.
};

}  // namespace

std::unique_ptr<Recorder> new_set_recorder(const Question& question, const report::ChosenSets& sets) {
  return std::make_unique<SetRecorder>(question, sets);
}

}  // namespace warpglass::explore
