#include "core/sim/machine/requests.h"

#include <fmt/core.h>

#include "core/base/errors.h"
#include "core/sim/events/expansion.h"
#include "core/sim/events/widest.h"
#include "core/sim/machine/changes/relayout.h"

namespace warpglass::sim {
namespace {

using events::kLineBytes;
using launch::kWindowBits;
using launch::window_start;
using ptx::Space;

/// One memory as an access sees it.
struct Target {
  Space space = Space::global;
  Region* region = nullptr;
  uint64_t start = 0;  ///< The address of its first byte.
  uint64_t limit = 0;
  bool lacks_dynamic_part = false;
};

bool has_short_addresses(Space space) { return space == Space::shared || space == Space::local; }

/// An address that belongs to no memory gets one of no bytes.
[[gnu::always_inline]] inline Target target_of(const Context& context, Space space, uint64_t address) {
  const Program& program = context.grid.program;
  if (space == Space::shared) return {space, nullptr, 0, program.shared_bytes, program.lacks_dynamic_shared};
  if (space == Space::local) return {space, nullptr, 0, program.stack_bytes};

  const uint64_t in_window = address >> kWindowBits;
  const uint64_t start = window_start(in_window);
  if (Region* region = context.grid.memory.region_at(address)) {
    return {region->buffer().is_constant ? Space::constant : Space::global, region, start, region->limit()};
  }
  if (in_window == window::kParameters)
    return {Space::param, nullptr, start, context.grid.launch.parameters.size()};
  if (space == Space::generic) {
    if (in_window == window::kShared)
      return {Space::shared, nullptr, start, program.shared_bytes, program.lacks_dynamic_shared};
    if (in_window == window::kLocal) return {Space::local, nullptr, start, program.stack_bytes};
  }
  return {Space::global, nullptr, start, 0};
}

std::string name_of(const Target& target) {
  if (target.region != nullptr) return fmt::format("'{}'", target.region->buffer().name);
  if (target.space == Space::shared) return "the block's shared memory";
  return target.space == Space::local ? "the thread's local memory" : "the kernel's parameters";
}

[[noreturn, gnu::noinline]] void raise_fault(const Op& op, const Access& access, const Target& target,
                                             const Piece& piece) {
  const char* verb = access.operation == events::Operation::load    ? "reads"
                     : access.operation == events::Operation::store ? "writes"
                                                                    : "updates";
  LaneMask outside = 0;
  for_each_bit(piece.shape->mask, [&](uint32_t lane) {
    const uint64_t offset = piece.offset(lane);
    outside |= LaneMask{offset >= target.limit || offset + access.width > target.limit} << lane;
  });
  const LaneMask wrong = outside != 0 ? outside : piece.shape->misaligned;
  const auto lane = static_cast<uint32_t>(std::countr_zero(wrong != 0 ? wrong : piece.shape->mask));
  const auto offset = static_cast<int64_t>(piece.offset(lane));

  // An offset that no device could hold is the kernel's mistake. Below that, the limit is the model's.
  if (target.region != nullptr && !target.region->buffer().bytes && outside != 0 && offset >= 0 &&
      offset < int64_t{kFirstLocalLine} * kLineBytes) {
    throw InputError(fmt::format(
        "the kernel reaches byte {} of {}, and each of these `auto` buffers can grow to {} GiB only, since "
        "they share "
        "{} GiB. Give sizes for the smaller ones.",
        offset, name_of(target), target.limit >> 30, uint64_t{kFirstLocalLine} * kLineBytes >> 30));
  }
  std::string what = fmt::format("{} {} bytes at ", verb, access.width);
  if (target.space == Space::global && target.region == nullptr) {
    what += fmt::format("address {:#x}, which is in no buffer", target.start + piece.offset(lane));
  } else if (outside != 0) {
    what += fmt::format("byte {} of {}, which is out of bounds: ", offset, name_of(target));
    what += offset < 0 ? "before its start" : fmt::format("it has {} bytes", target.limit);
    if (target.lacks_dynamic_part)
      what +=
          ". The kernel declares extern shared memory: give its size with --shared, or `shared` in a launch "
          "file";
  } else if (wrong != 0) {
    what += fmt::format("byte {} of {}, which is misaligned: not a multiple of {}", offset, name_of(target),
                        access.width);
  } else {
    what += fmt::format("byte {} of {}, which is read-only", offset, name_of(target));
  }
  throw KernelFault{&op, lane, what, target.region != nullptr ? target.region->buffer().name : ""};
}

[[gnu::always_inline]] inline bool fits(const events::Shape& shape, int64_t origin, uint64_t limit) {
  return origin + shape.lowest >= 0 && origin + shape.end <= static_cast<int64_t>(limit) &&
         shape.misaligned == 0;
}

void add_checked(const Op& op, const Access& access, const Target& target, const events::Shape& shape,
                 int64_t origin, Pieces& pieces) {
  const Piece& piece = pieces.emplace_back(Piece{target.space, target.region, &shape, origin});
  const bool is_read_only = target.space == Space::constant || target.space == Space::param;
  if (!fits(shape, origin, target.limit) || (is_read_only && access.operation != events::Operation::load))
    raise_fault(op, access, target, piece);
}

Shapes::Layout layout_of(const Access& access, const Target& target, LaneMask lanes) {
  return {lanes, access.width, target.space == Space::shared, access.banking};
}

[[gnu::noinline]] void locate_each_lane(Context& context, const Op& op, const Access& access, Operand address,
                                        LaneMask lanes, Pieces& pieces) {
  Lanes scratch;
  const Lanes& given = context.lanes(address, scratch);
  const bool is_short = has_short_addresses(access.space);
  const unsigned dropped_bits = 64 - (is_short ? 32 : address.bits);
  while (lanes != 0) {
    events::Shape& shape = context.worker.shapes.blank();
    const uint64_t sum = (given[std::countr_zero(lanes)] + access.offset) << dropped_bits >> dropped_bits;
    const Target target = target_of(context, access.space, sum);
    LaneMask together = lanes;
    events::with_widest_instructions([&, offset = access.offset, start = target.start] {
      if (is_short) {
        for (uint32_t lane = 0; lane < kLanes; ++lane)
          shape.offsets[lane] = static_cast<int32_t>(given[lane] + offset);
        return;
      }
      uint64_t elsewhere = 0;
      for (uint64_t lane = 0; lane < kLanes; ++lane) {
        const uint64_t one = (given[lane] + offset) << dropped_bits >> dropped_bits;
        shape.offsets[lane] = static_cast<int64_t>(one - start);
        elsewhere |= uint64_t{(one ^ sum) >> kWindowBits != 0} << lane;
      }
      together &= ~static_cast<LaneMask>(elsewhere);
    });
    if (context.sm.is_timed) {
      Shapes::measured(shape, layout_of(access, target, together));
    } else {
      shape.mask = together;
      shape.width = access.width;
      shape.addresses = 0;  // not counted, so it is taken to have gaps
      events::measure_extent(shape);
    }
    add_checked(op, access, target, shape, 0, pieces);
    lanes &= ~together;
  }
}

/// The SM's memory pipe moves a line's worth of bytes, or a wavefront, in a cycle.
Tick pipe_ticks(const Context& context, const events::Shape& shape) {
  if (shape.line_count == 0) return to_ticks(shape.actual);
  return to_ticks(
      std::max(context.grid.device.l1.request_cycles, (shape.actual + 3U) / events::kSectorsPerLine));
}

[[gnu::always_inline]] inline events::Cycle take_pipe(SmUnits& sm, Tick ticks) {
  const Tick now = sm.clock = std::max(sm.clock, sm.memory_pipe_free_at);
  sm.memory_pipe_free_at = now + ticks;
  return to_cycles(now);
}

events::Request& begin_request(Context& context, const Access& access, const Piece& piece,
                               events::Space space) {
  const events::Shape& shape = *piece.shape;
  events::Request& request = *context.worker.requests.add(1);
  request = {{take_pipe(context.sm, pipe_ticks(context, shape)), access.instruction,
              space == events::Space::global ? piece.region->index() : 0, context.warp->block->slot,
              context.warp->index, space, access.operation},
             &shape,
             piece.origin};
  if (access.operation > events::Operation::store) request.turns = events::turns_of(shape, access.banking);
  return request;
}

[[gnu::always_inline]] inline void note_arrival(Context& context, const Access& access, cache::Arrival at) {
  constexpr uint32_t kAsyncEntries = scoreboard::kEntries - scoreboard::kFirstAsync;
  if (access.operation != events::Operation::load && access.operation != events::Operation::atomic) return;
  Warp& warp = *context.warp;
  cache::Arrival& arrival =
      warp.arrivals[access.is_async ? scoreboard::kFirstAsync + warp.async_groups % kAsyncEntries
                                    : access.entry];
  arrival = std::max(arrival, at);
}

[[gnu::always_inline]] inline cache::Arrival access_lines(Context& context, const events::Request& request,
                                                          events::LineId origin, cache::Policy policy,
                                                          bool is_load) {
  SmUnits& sm = context.sm;
  events::LineAccess* lines = context.worker.lines.add(request.shape->line_count);
  return sm.l1.access(request, origin, context.warp->block->index, policy, is_load, lines);
}

void issue_lines(Context& context, const Access& access, const events::Request& request,
                 events::LineId origin, cache::Policy policy) {
  note_arrival(context, access,
               access_lines(context, request, origin, policy, access.operation == events::Operation::load));
  if (context.sm.l1.is_backed_up()) context.sm.turn_end = 0;
}

events::Cycle shared_arrival(const Context& context, const events::Request& request) {
  return request.time + request.shape->actual - 1 + context.grid.device.shared_latency;
}

/// In each turn the lanes that are left load their words and try to swap them.
[[gnu::noinline]] void issue_swap_loop(Context& context, const Access& swap, const Piece& piece) {
  const Access reload{.instruction = swap.reload_instruction, .width = swap.width};
  const events::LaneOffsets& offsets = piece.shape->offsets;
  for (LaneMask left = piece.shape->mask; left != 0; left = events::losers_of_swap(offsets, left)) {
    for (const Access* access : {&reload, &swap}) {
      events::Shape& shape = context.worker.shapes.blank();
      shape.offsets = offsets;
      Shapes::measured(shape, {left, swap.width, true});
      if (access == &swap) events::count_as_swap(shape);
      const Piece turn{.shape = &shape, .origin = piece.origin};
      note_arrival(context, swap,
                   shared_arrival(context, begin_request(context, *access, turn, events::Space::shared)));
    }
  }
}

/// Fills in the route, unless the access is in no buffer, out of bounds or misaligned.
[[gnu::noinline]] bool plan_cached_access(Context& context, const Access& access, const Pattern* pattern,
                                          uint64_t base, CachedAccess& cached) {
  const Target target = target_of(context, access.space, base);
  if (target.space != (access.space == Space::shared ? Space::shared : Space::global)) return false;
  Shapes::Layout layout = layout_of(access, target, context.active);
  layout.in_line = base % kLineBytes;
  const events::Shape& shape = context.worker.shapes.of_pattern(pattern, layout);
  if (!fits(shape, static_cast<int64_t>(base - layout.in_line - target.start), target.limit)) return false;
  const int64_t first_origin = (kLineBytes - 1 - shape.lowest) & -int64_t{kLineBytes};
  cached = {.pattern = pattern,
            .key = AccessCache::key_of(access.instruction, context.active, base),
            .first_base = target.start + first_origin,
            .reach = target.limit - shape.end - first_origin,
            .shape = &shape,
            .region = target.region,
            .first_origin = static_cast<int32_t>(first_origin),
            .first_line = target.region != nullptr
                              ? static_cast<events::LineId>(target.region->first_line() + (first_origin >> 7))
                              : 0,
            .kind = context.worker.access_cache.new_kind(cached),
            .pipe_ticks = static_cast<uint32_t>(pipe_ticks(context, shape))};
  return true;
}

[[gnu::noinline]] void issue_local(Context& context, const Access& access, const Piece& piece) {
  constexpr uint32_t kWord = events::kLocalWordBytes;
  const uint32_t warp =
      context.sm.index * context.grid.device.warps_per_sm + SmUnits::number_of(*context.warp);
  const events::LineId first_line = kFirstLocalLine + warp * (context.grid.program.stack_bytes / kWord);
  const Shapes::Layout layout{piece.shape->mask, std::min<uint8_t>(access.width, kWord)};
  for (uint32_t part = 0; part < access.width; part += kWord) {
    events::LaneOffsets offsets{};
    for_each_bit(layout.mask, [&](uint32_t lane) {
      offsets[lane] = events::interleaved(piece.offset(lane) + part, lane);
    });
    const Piece word{.shape = &context.worker.shapes.of_offsets(offsets, layout)};
    events::Request& request = begin_request(context, access, word, events::Space::local);
    request.continues = part != 0;
    issue_lines(context, access, request, first_line, cache::Policy::normal);
  }
}

template <Space Where, events::Operation What>
const Op* run_cached(Context& context, const Op& op) {
  constexpr bool kIsShared = Where == Space::shared;
  const Access& access = op.access;
  const Value value = context.value(op.sources[0]);
  if (!value.is_compact()) return op.run_in_pieces(context, op);
  const uint64_t base = kIsShared ? sign_extend(value.base + access.offset, 32) : value.base + access.offset;
  const uint64_t key = AccessCache::key_of(access.instruction, context.active, base);
  CachedAccess& cached = context.worker.access_cache.slot_for(key, value.pattern);
  const auto distance = [&] { return base / kLineBytes * kLineBytes - cached.first_base; };
  if (cached.key != key || cached.pattern != value.pattern || distance() > cached.reach) [[unlikely]] {
    if (!plan_cached_access(context, access, value.pattern, base, cached))
      return op.run_in_pieces(context, op);
  }
  const auto origin = static_cast<int64_t>(cached.first_origin + distance());

  if (SmUnits& sm = context.sm; sm.is_timed) {
    Warp& warp = *context.warp;
    events::Request& request = *context.worker.requests.add(1);
    request = {
        {take_pipe(sm, cached.pipe_ticks), access.instruction, kIsShared ? 0 : cached.region->index(),
         warp.block->slot, warp.index, kIsShared ? events::Space::shared : events::Space::global, What},
        cached.shape,
        origin,
        false,
        cached.kind};
    const cache::Arrival arrival =
        kIsShared ? shared_arrival(context, request)
                  : access_lines(context, request, cached.first_line + distance() / kLineBytes,
                                 cache::Policy::normal, What == events::Operation::load);
    if (What == events::Operation::load)
      warp.arrivals[access.entry] = std::max(warp.arrivals[access.entry], arrival);
    if (!kIsShared && sm.l1.is_backed_up()) sm.turn_end = 0;
  }
  if (op.moves_data) op.move(context, op, {Where, cached.region, cached.shape, origin});
  return op.next();
}

}  // namespace

void cache_plain_accesses(Program& program) {
  using enum events::Operation;
  for (Op& op : program.ops) {
    const Access& access = op.access;
    if (op.move == nullptr || access.is_ordered || access.is_tight_spin ||
        access.policy != cache::Policy::normal)
      continue;
    const bool is_load = access.operation == load;
    op.run_in_pieces = op.run;
    if (access.space == Space::shared) {
      op.run = is_load ? run_cached<Space::shared, load> : run_cached<Space::shared, store>;
    } else if ((access.space == Space::global || access.space == Space::generic) &&
               op.sources[0].bits == 64) {
      op.run = is_load ? run_cached<Space::global, load> : run_cached<Space::global, store>;
    }
  }
}

void locate(Context& context, const Op& op, const Access& access, Operand address, LaneMask lanes,
            Pieces& pieces) {
  const Value value = context.value(address);
  const bool is_short = has_short_addresses(access.space);
  if (!value.is_compact() || (!is_short && address.bits != 64)) {
    return locate_each_lane(context, op, access, address, lanes, pieces);
  }
  const uint64_t sum = value.base + access.offset;
  const uint64_t base = is_short ? sign_extend(sum, 32) : sum;
  const Target target = target_of(context, access.space, base);
  Shapes::Layout layout = layout_of(access, target, lanes);
  layout.in_line = base % kLineBytes;
  const auto origin = static_cast<int64_t>(base - layout.in_line - target.start);
  add_checked(op, access, target, context.worker.shapes.of_pattern(value.pattern, layout), origin, pieces);
}

Piece locate_one(Context& context, const Op& op, uint32_t lane, uint64_t address, uint8_t width) {
  const Access access{.width = width};
  const Target target = target_of(context, Space::generic, address);
  const auto& shape = context.worker.shapes.of_pattern(nullptr, layout_of(access, target, 1U << lane));
  Pieces pieces;
  add_checked(op, access, target, shape, static_cast<int64_t>(address - target.start), pieces);
  if (address % width != 0) throw KernelFault{&op, lane, "passes a misaligned pointer"};
  return pieces[0];
}

void issue(Context& context, const Access& access, const Pieces& pieces) {
  if (!context.sm.is_timed) return;
  if (access.is_relaid) return issue_relaid(context, access, pieces);
  bool global_begun = false;
  for (const Piece& piece : pieces) {
    if (piece.space == Space::global) {
      events::Request& request = begin_request(context, access, piece, events::Space::global);
      request.continues = std::exchange(global_begun, true);
      const auto origin = static_cast<events::LineId>(piece.region->first_line() + (piece.origin >> 7));
      issue_lines(context, access, request, origin, access.policy);
    } else if (access.reload_instruction != 0) {
      issue_swap_loop(context, access, piece);
    } else if (piece.space == Space::shared) {
      note_arrival(context, access,
                   shared_arrival(context, begin_request(context, access, piece, events::Space::shared)));
    } else if (piece.space == Space::local) {
      issue_local(context, access, piece);
    }
  }
}

const std::byte* bytes_to_read(Context& context, const Piece& piece, uint32_t lane, uint64_t offset) {
  if (piece.region != nullptr) return context.sm.stores.read(*piece.region, offset);
  if (piece.space == Space::param) return &context.grid.launch.parameters[offset];
  static constexpr std::array<std::byte, events::kSectorBytes> kZeros{};
  const std::byte* bytes = bytes_to_write(context, piece, lane, offset, 0);
  return bytes != nullptr ? bytes : kZeros.data();
}

std::byte* bytes_to_write(Context& context, const Piece& piece, uint32_t lane, uint64_t offset,
                          uint32_t width) {
  if (piece.region != nullptr) {
    if (!piece.region->has_contents()) return nullptr;
    if (context.in_global_order) return piece.region->write(offset, width);
    return context.sm.stores.write(*piece.region, offset, width);
  }
  if (piece.space == Space::shared) {
    std::vector<std::byte>& shared = context.warp->block->shared;
    return shared.empty() ? nullptr : &shared[offset];
  }
  if ((context.grid.program.needed & origin::kLocal) == 0) return nullptr;
  std::vector<std::byte>& local = context.warp->local;
  const uint64_t row = offset / events::kSectorBytes * kLanes;
  local.resize(std::max(local.size(), (row + kLanes) * events::kSectorBytes));
  return &local[(row + lane) * events::kSectorBytes + offset % events::kSectorBytes];
}

}  // namespace warpglass::sim
