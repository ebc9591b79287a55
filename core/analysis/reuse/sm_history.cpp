#include "core/analysis/reuse/sm_history.h"

#include <algorithm>
#include <utility>

#include "core/base/errors.h"
#include "core/sim/events/prefetch.h"
#include "core/sim/events/widest.h"

namespace warpglass::analysis {
namespace {

constexpr int kFirstTableBits = 8;
constexpr uint32_t kGenerations = 256;
constexpr size_t kMaxTouchedTogether = 1024;
constexpr uint32_t kRunLines = 16;
constexpr uint64_t kStampsPerEntry = 8;

/// A small table is kept emptier, which makes for fewer probes.
size_t capacity_of(size_t entries) { return entries * (entries < SmHistory::kHorizon ? 2 : 3) / 4; }

}  // namespace

SmHistory::SmHistory(uint32_t slots, uint32_t warps_per_block)
    : warp_bits_(std::bit_width(warps_per_block - 1)),
      seated_(slots),
      generations_(slots, 1),
      entries_((1 << kFirstTableBits) + kLikelyProbes),
      shift_(32 - kFirstTableBits) {
  name_blocks();
}

void SmHistory::set_resident_blocks(std::span<const uint64_t> blocks) {
  for (size_t slot = 0; slot < blocks.size(); ++slot) {
    if (std::exchange(seated_[slot], blocks[slot]) == blocks[slot]) continue;
    if (++generations_[slot] == kGenerations) restart_generations();
  }
  name_blocks();
}

void SmHistory::name_blocks() {
  block_names_.clear();
  for (uint32_t slot = 0; slot < generations_.size(); ++slot)
    block_names_.push_back(generations_[slot] << kSeatBits | slot << warp_bits_);
}

bool SmHistory::is_resident(WarpName warp) const {
  return warp > kEnded && uint32_t{warp} >> kSeatBits == generations_[warp % (1U << kSeatBits) >> warp_bits_];
}

void SmHistory::restart_generations() {
  for (Entry& entry : entries_) {
    for (WarpName& warp : entry.touchers) {
      if (warp != kNobody) warp = is_resident(warp) ? (1U << kSeatBits) + warp % (1U << kSeatBits) : kEnded;
    }
  }
  std::ranges::fill(generations_, 1);
}

/// Whether an entry is empty cannot be predicted, so it picks out those in use without a branch.
void SmHistory::for_each_in_use(std::span<Entry> entries, auto visit) {
  constexpr size_t kTogether = 256;
  events::with_widest_instructions([=] {
    std::array<Entry*, kTogether> used;
    for (size_t first = 0; first < entries.size(); first += kTogether) {
      size_t count = 0;
      for (Entry& entry : entries.subspan(first, std::min(kTogether, entries.size() - first))) {
        used[count] = &entry;
        count += entry.line != kEmpty ? 1 : 0;
      }
      for (Entry* entry : std::span(used).first(count)) visit(*entry);
    }
  });
}

void SmHistory::renumber() {
  for_each_in_use(entries_, [this](Entry& entry) {
    entry.last =
        LastTouch::of(recency_.rank(entry.last.stamp()), entry.last.sector(), entry.last.was_transient());
  });
  constexpr uint64_t kMaxStamps = uint64_t{1} << (31 - LastTouch::kStampShift);
  if (recency_.live() > kMaxStamps / 2)
    throw InputError("the resident blocks of one SM touch more than 16 GiB, which is the limit");
  recency_.restart(recency_.live(), std::min(kStampsPerEntry * entries_.size(), kMaxStamps / 4));
}

// The lines inside the horizon all stay, so a line that is kept beyond it still counts as beyond it. It
// leaves gaps in the table, which has to be built anew.
void SmHistory::drop_distant_lines() {
  std::vector<Recency::Stamp> dropped;
  const auto is_remembered = [&](WarpName warp) { return is_resident(warp); };
  for_each_in_use(entries_, [&](Entry& entry) {
    if (recency_.distance(entry.last.stamp()) < kHorizon ||
        std::ranges::any_of(entry.touchers, is_remembered))
      return;
    dropped.push_back(entry.last.stamp());
    distant_[entry.line / kRunLines] |= uint64_t{nonzero_sectors(std::bit_cast<uint64_t>(entry.touchers))}
                                        << entry.line % kRunLines * kSectorsPerLine;
    entry.line = kEmpty;
  });
  for (Recency::Stamp stamp : dropped) recency_.retire(stamp);
  distant_lines_ += dropped.size();
}

void SmHistory::make_room(size_t more) {
  if (recency_.live() > kHorizon) drop_distant_lines();
  size_t size = size_t{1} << (32 - shift_);
  while (recency_.live() + more > capacity_of(size) - size / 8) size *= 2;
  shift_ = 32 - std::countr_zero(size);
  std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(size + kLikelyProbes));
  for_each_in_use(old, [known = table()](const Entry& entry) {
    known.find(entry.line, known.home_of(entry.line)) = entry;
  });
}

void SmHistory::recall(events::LineId line, Entry& entry) {
  const auto run = distant_.find(line / kRunLines);
  const uint64_t touched =
      run == distant_.end() ? 0 : run->second >> (line % kRunLines * kSectorsPerLine) & 0xF;
  events::for_each_bit(touched, [&](uint32_t sector) {
    entry.touchers[sector] = kEnded;
    entry.last = LastTouch::of(Recency::kNoStamp, sector, false);
  });
  distant_lines_ -= touched != 0 ? 1 : 0;
}

/// It writes up to kWarpSize names too many, which spares a branch for each request.
inline void SmHistory::name_warps(std::span<const events::Request> requests, WarpName* names) const {
  for (const events::Request& request : requests) {
    std::fill_n(names, kWarpSize, block_names_[request.slot] + request.warp);
    names += request.shape->line_count;
  }
}

/// Finds or inserts the line's entry, and swaps it with the one at its home.
inline void SmHistory::bring_home(Table known, events::LineId line, uint32_t home) {
  Entry& entry = known.find(line, home);
  if (distant_lines_ != 0 && entry.line == kEmpty) [[unlikely]]
    recall(line, entry);
  // Recent lines then take one probe, whose branch the host predicts. All between the two are in use, so the
  // other line can still be found.
  std::swap(entry, known.entries[home]);
  known.entries[home].line = line;
}

/// Does all but count distances. `first` is the first line's index in `touches`.
inline void SmHistory::exchange_entries(std::span<const events::LineAccess> lines, size_t first,
                                        SmTouches& touches) {
  const Table known = table();
  const WarpName* const own = &touches.own[first];
  LastTouch* const last = &touches.last[first];
  uint64_t* const of_sectors = &touches.of_sectors[first];
  Recency::Stamp stamp = recency_.next();
  for (size_t i = 0; const events::LineAccess& access : lines) {
    const uint32_t home = known.home_of(access.line);
    Entry* const entry = &known.entries[home];
    if (entry->line != access.line) [[unlikely]]
      bring_home(known, access.line, home);
    const uint32_t sectors = access.sectors;
    last[i] =
        std::exchange(entry->last, LastTouch::of(stamp++, std::countr_zero(sectors), access.is_transient));
    of_sectors[i] = std::bit_cast<uint64_t>(entry->touchers);
    entry->touchers = std::bit_cast<decltype(entry->touchers)>(with_fields(of_sectors[i], sectors, own[i]));
    ++i;
  }
}

void SmHistory::touch_all(std::span<const events::Request> requests,
                          std::span<const events::LineAccess> lines, SmTouches& touches) {
  if (lines.empty()) return;
  if (touches.distances.size() < lines.size()) {
    touches.own.resize(2 * lines.size() + kWarpSize);
    touches.last.resize(2 * lines.size());
    touches.of_sectors.resize(2 * lines.size());
    touches.distances.resize(2 * lines.size());
  }
  touches.block_bits = 0x7FFFU >> warp_bits_ << warp_bits_;
  events::with_widest_instructions([&] { name_warps(requests, touches.own.data()); });
  const bool is_scattered = lines.size() > 2 * requests.size();
  for (size_t done = 0, count = 0; done < lines.size(); done += count) {
    if (recency_.room() == 0) renumber();
    count = std::min({lines.size() - done, kMaxTouchedTogether, size_t{recency_.room()}});
    if (recency_.live() + count > capacity_of(entries_.size())) make_room(count);
    events::with_widest_instructions([&] { exchange_entries(lines.subspan(done, count), done, touches); });
    const auto last = std::span(touches.last).subspan(done, count);
    if (is_scattered) recency_.prefetch(last, [](LastTouch touch) { return touch.stamp(); });
    events::with_widest_instructions([&] {
      recency_.touch_all(
          std::span(touches.distances).subspan(done, count), [last](size_t i) { return last[i].stamp(); },
          [](uint32_t /*live*/) { return kHorizon; });
    });
  }
}

}  // namespace warpglass::analysis
