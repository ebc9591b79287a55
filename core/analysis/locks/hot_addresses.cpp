#include "core/analysis/locks/hot_addresses.h"

#include <algorithm>

namespace warpglass::analysis {
namespace {

constexpr size_t kMaxCountedWords = 1 << 18;
constexpr size_t kMaxHotAddresses = 16;
constexpr uint64_t kMinHotUpdates = 8;

}  // namespace

// When the table is full every word loses a count, so that only the cold ones go (Misra and Gries, 1982).
void HotAddresses::observe(const events::SyncEvent& event) {
  if (event.kind > events::SyncEvent::Kind::store && event.repeats != 0)
    add({event.word, event.instruction}, event.repeats);
}

void HotAddresses::observe(std::span<const events::Update> updates) {
  for (const events::Update& update : updates) add(update, 1);
}

inline void HotAddresses::add(events::Update update, uint64_t times) {
  const events::Word word =
      update.word.is_shared() ? events::Word::shared(0, update.word.offset()) : update.word;
  counts_.try_emplace(word, Count{0, update.instruction, update.word}).first->second.updates += times;
  if (counts_.size() <= kMaxCountedWords) return;
  is_cut_ = true;
  for (auto& [counted, count] : counts_) --count.updates;
  boost::unordered::erase_if(counts_, [](const auto& entry) { return entry.second.updates == 0; });
}

void HotAddresses::finish(const events::LaunchInfo& launch, const LockFinder& locks,
                          report::Kernel& kernel) const {
  std::vector<Count> hottest;
  for (const auto& [word, count] : counts_) {
    if (count.updates >= kMinHotUpdates && !locks.is_part_of_lock(count.first)) hottest.push_back(count);
  }
  std::ranges::sort(hottest, [](const Count& a, const Count& b) {
    return a.updates != b.updates ? a.updates > b.updates : a.first < b.first;
  });
  hottest.resize(std::min(hottest.size(), kMaxHotAddresses));
  for (const Count& count : hottest) {
    const events::LaunchInfo::Spot spot = launch.spot_of(count.first);
    const events::SourceLocation& location =
        launch.locations[launch.memory_instructions[count.instruction].location];
    kernel.hot_addresses.push_back({spot.name, spot.offset, count.updates, location.file, location.line});
  }
  kernel.hot_addresses_cut = is_cut_;
}

}  // namespace warpglass::analysis
