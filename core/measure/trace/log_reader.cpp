#include "core/measure/trace/log_reader.h"

#include <algorithm>
#include <cstring>

#include "core/measure/trace/log.h"

namespace warpglass::measure {
namespace {

constexpr uint32_t kThreadSlotsPerSm = 64 * kWarpSize;
constexpr uint64_t kNoBlock = ~uint64_t{0};

[[noreturn]] void reject_log() {
  throw Failure{Failure::Kind::machine, "the log is damaged, as by a kernel that writes out of bounds"};
}

/// What all of a point's lanes have in common.
LoggedSync sync_at(const TracePoint& point) {
  using EventKind = events::SyncEvent::Kind;
  struct Operator {
    const char* name;
    Update update;
    EventKind kind;
  };
  static constexpr auto kOperators =
      std::to_array<Operator>({{"cas", Update::compare_and_swap, EventKind::compare_and_swap},
                               {"exch", Update::set, EventKind::exchange},
                               {"add", Update::add, EventKind::add},
                               {"inc", Update::inc, EventKind::add},
                               {"dec", Update::dec, EventKind::other},
                               {"and", Update::bit_and, EventKind::bitwise},
                               {"or", Update::bit_or, EventKind::bitwise},
                               {"xor", Update::bit_xor, EventKind::bitwise},
                               {"min", Update::min, EventKind::other},
                               {"max", Update::max, EventKind::other}});
  const bool stores = point.access.operation == events::Operation::store;
  LoggedSync sync{.event = {.kind = stores ? EventKind::store : EventKind::load,
                            .has_values = point.has_values,
                            .is_tested = point.access.gives_steering,
                            .can_spin = point.access.can_spin,
                            .is_blocking = point.access.is_blocking},
                  .update = stores ? Update::set : Update::none,
                  .bytes = point.access.width,
                  .is_signed = point.instruction->has("s32") || point.instruction->has("s64"),
                  .is_blind = point.result == nullptr};
  for (const Operator& one : kOperators) {
    if (!point.instruction->has(one.name)) continue;
    sync.update = one.update;
    sync.event.kind = one.kind;
  }
  return sync;
}

}  // namespace

LogReader::LogReader(const TracePlan& plan, size_t launch, const Logged& logged, Layout layout,
                     std::function<void(const LoggedAccess&)> on_access,
                     std::function<void(const events::SyncEvent&)> on_atomic,
                     std::function<void(const events::BlockLife&)> on_block)
    : plan_(plan),
      launch_(plan.launches.at(launch)),
      layout_(std::move(layout)),
      addresses_(logged.addresses),
      capacity_(logged.table.at(log::capacity)),
      on_access_(std::move(on_access)),
      on_atomic_(std::move(on_atomic)),
      on_block_(std::move(on_block)),
      sms_(layout_.sm_count,
           {std::vector(layout_.blocks_per_sm, kNoBlock), std::vector<BlockSlot>(layout_.blocks_per_sm)}) {
  for (uint32_t buffer = 0; buffer < addresses_.size(); ++buffer) {
    if (layout_.buffer_bytes.at(buffer) != 0) buffers_[addresses_[buffer]] = buffer;
  }
}

void LogReader::read(std::string_view bytes) {
  const size_t kept = unread_.size();
  unread_.resize(kept + bytes.size() / 8);
  std::copy_n(bytes.data(), bytes.size() / 8 * 8, reinterpret_cast<char*>(unread_.data() + kept));
  size_t next = 0;
  while (words_read_ < capacity_) {
    const size_t taken = read_record(std::span(unread_).subspan(next));
    if (taken == 0) break;
    next += taken;
    words_read_ += taken;
  }
  unread_.erase(unread_.begin(), unread_.begin() + static_cast<ptrdiff_t>(next));
}

void LogReader::finish() {
  for (const Sm& sm : sms_) {
    for (const BlockSlot& slot : sm.block_slots) {
      if (slot.last_seen != 0) on_block_(slot.life);
    }
  }
}

// If the GPU holds more blocks than the model would, the block that has been idle longest gives up its slot.
uint32_t LogReader::slot_of(uint32_t sm_index, uint64_t block) {
  Sm& sm = sms_[sm_index];
  auto slot = static_cast<uint32_t>(std::ranges::find(sm.blocks, block) - sm.blocks.begin());
  if (slot == sm.blocks.size()) {
    slot = std::ranges::min_element(sm.block_slots, {},
                                    [](const BlockSlot& resident) {
                                      return std::pair(resident.threads_left != 0, resident.last_seen);
                                    }) -
           sm.block_slots.begin();
    sm.blocks[slot] = block;
    if (sm.block_slots[slot].last_seen != 0) on_block_(sm.block_slots[slot].life);
    sm.block_slots[slot] = {layout_.threads_per_block, {block, sm_index, time_}};
  }
  sm.block_slots[slot].life.end = time_;
  sm.block_slots[slot].last_seen = words_read_ + 1;
  return slot;
}

size_t LogReader::read_record(std::span<const uint64_t> words) {
  if (words.size() < log::kHeaderWords) return 0;
  log::Header header{};
  std::memcpy(&header, words.data(), sizeof header);
  if (header.point >= plan_.points.size() || header.mask == 0 ||
      header.warp >= (layout_.threads_per_block + kWarpSize - 1) / kWarpSize)
    reject_log();
  const TracePoint& point = plan_.points[header.point];
  const auto lanes = static_cast<uint32_t>(std::popcount(header.mask));
  const bool is_access = point.kind == TracePoint::Kind::access;
  const size_t size =
      log::kHeaderWords + (is_access ? lanes * (point.has_values ? log::kWordsWithValues : 1) : 0);
  if (words.size() < size) return 0;

  // The timer is read just after a record is reserved, so it may be a little out of step with the log.
  if (words_read_ == 0) first_ns_ = latest_ns_ = header.nanoseconds;
  if (header.nanoseconds > latest_ns_) {
    const uint64_t step = header.nanoseconds - std::exchange(latest_ns_, header.nanoseconds);
    tick_ns_ = tick_ns_ == 0 ? step : std::min(tick_ns_, step);
    constexpr uint64_t kLongestNs = uint64_t{1} << 42;
    if (latest_ns_ - first_ns_ > kLongestNs) reject_log();
    time_ = static_cast<uint64_t>(static_cast<double>(latest_ns_ - first_ns_) * layout_.clock_khz / 1e6);
  }

  const uint32_t sm_index = header.sm % layout_.sm_count;
  Sm& sm = sms_[sm_index];
  const uint32_t slot = slot_of(sm_index, header.block);
  BlockSlot& resident = sm.block_slots[slot];
  uint64_t& arrivals = resident.lanes_at_barriers[header.warp];
  if (point.kind == TracePoint::Kind::exit) resident.threads_left -= std::min(resident.threads_left, lanes);
  if (point.kind == TracePoint::Kind::barrier) arrivals += lanes;
  if (const auto own = launch_.accesses.find(header.point); own != launch_.accesses.end()) {
    ++requests_;
    read_lanes({.point = &point,
                .time = time_,
                .instruction = own->second.instruction,
                .reload_instruction = own->second.reload_instruction,
                .sm = sm_index,
                .slot = slot,
                .warp = header.warp,
                .blocks = sm.blocks,
                .mask = header.mask},
               words.subspan(log::kHeaderWords), (arrivals + kWarpSize - 1) / kWarpSize);
  }
  return size;
}

LogReader::Spot LogReader::spot_of(uint64_t address) const {
  constexpr uint64_t kShortSpaceBytes = 1 << 24;
  if (address - log::kShared < kShortSpaceBytes) return {ptx::Space::shared, 0, address - log::kShared};
  if (address - log::kLocal < kShortSpaceBytes) return {ptx::Space::local, 0, address - log::kLocal};
  auto found = buffers_.upper_bound(address);
  if (found == buffers_.begin()) return {};
  const auto [start, buffer] = *--found;
  return address - start < layout_.buffer_bytes[buffer] ? Spot{ptx::Space::global, buffer, address - start}
                                                        : Spot{};
}

void LogReader::read_lanes(LoggedAccess access, std::span<const uint64_t> words, uint32_t barriers) {
  const TracePoint& point = *access.point;
  const bool synchronises = point.has_values || point.access.operation > events::Operation::store;
  const LoggedSync common = synchronises ? sync_at(point) : LoggedSync{};
  const uint32_t warps_per_block = (layout_.threads_per_block + kWarpSize - 1) / kWarpSize;
  const uint64_t block = access.blocks[access.slot];
  std::array<Spot, kWarpSize> spots;
  events::for_each_bit(access.mask, [&](uint32_t lane) {
    const std::span<const uint64_t> own = words.first(point.has_values ? log::kWordsWithValues : 1);
    words = words.subspan(own.size());
    const Spot& spot = spots[lane] = spot_of(own[0]);
    if (!synchronises || (spot.space != ptx::Space::global && spot.space != ptx::Space::shared)) return;
    LoggedSync sync = common;
    events::SyncEvent& event = sync.event;
    sync.block = block;
    event.time = access.time;
    event.word = spot.space == ptx::Space::global ? events::Word::global(spot.buffer, spot.offset)
                                                  : events::Word::shared(block, spot.offset);
    event.thread = block * layout_.threads_per_block + access.warp * kWarpSize + lane;
    event.instruction = access.instruction;
    event.thread_slot =
        access.sm * kThreadSlotsPerSm + (access.slot * warps_per_block + access.warp) * kWarpSize + lane;
    event.barriers = barriers;
    if (!point.has_values) return on_atomic_(event);
    const uint64_t bits = ~uint64_t{0} >> (64 - 8 * sync.bytes);
    event.before = own[1] & bits;
    sync.operand = own[2] & bits;
    event.proposed = own[3] & bits;
    if (event.kind == events::SyncEvent::Kind::bitwise)
      event.proposed = sync.update == Update::bit_and ? ~sync.operand & bits : sync.operand;
    waited_on_.add(sync);
  });

  bool has_strayed = false;
  bool has_global = false;
  for (events::LaneMask rest = access.mask; rest != 0; rest &= ~access.mask) {
    const Spot& first = spots[std::countr_zero(rest)];
    const bool is_global = first.space == ptx::Space::global;
    access.space = first.space;
    access.buffer = first.buffer;
    access.origin = is_global ? -static_cast<int64_t>(addresses_[first.buffer] % kLineBytes) : 0;
    access.continues = is_global && std::exchange(has_global, true);
    access.mask = 0;
    events::for_each_bit(rest, [&](uint32_t lane) {
      if (spots[lane].space != first.space || spots[lane].buffer != first.buffer) return;
      access.mask |= 1U << lane;
      access.offsets[lane] = static_cast<int64_t>(spots[lane].offset) - access.origin;
    });
    has_strayed |= first.space == ptx::Space::generic;
    if (first.space != ptx::Space::generic) on_access_(access);
  }
  strays_ += has_strayed ? 1 : 0;
}

}  // namespace warpglass::measure
