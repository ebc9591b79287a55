#include "core/sim/machine/requests.h"

#include <fmt/core.h>

#include "core/base/errors.h"
#include "core/sim/census/tracer.h"
#include "core/sim/events/expansion.h"
#include "core/sim/events/widest.h"
#include "core/sim/machine/changes/relayout.h"

namespace warpglass::sim {
namespace {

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
  const Peer* peer = nullptr;
};

bool has_short_addresses(Space space) { return space == Space::shared || space == Space::local; }

/// An address that belongs to no memory gets a target of size 0.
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
  if (target.peer != nullptr)
    return fmt::format("the shared memory of the block of rank {}", target.peer->block.rank);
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
        "they share {} GiB. Give sizes for the smaller ones.",
        offset, name_of(target), target.limit >> 30, uint64_t{kFirstLocalLine} * kLineBytes >> 30));
  }
  std::string what = fmt::format("{} {} bytes at ", verb, access.width);
  Fault::Kind kind = Fault::Kind::read_only;
  if (target.space == Space::global && target.region == nullptr) {
    kind = Fault::Kind::no_buffer;
    what += fmt::format("address {:#x}, which is in no buffer", target.start + piece.offset(lane));
  } else if (outside != 0) {
    kind = Fault::Kind::out_of_bounds;
    what += fmt::format("byte {} of {}, which is out of bounds: ", offset, name_of(target));
    what += offset < 0 ? "before its start" : fmt::format("it has {} bytes", target.limit);
    if (target.lacks_dynamic_part)
      what +=
          ". The kernel declares extern shared memory: give its size with --shared, or `shared` in a launch "
          "file";
  } else if (wrong != 0) {
    kind = Fault::Kind::misaligned;
    what += fmt::format("byte {} of {}, which is misaligned: not a multiple of {}", offset, name_of(target),
                        access.width);
  } else {
    what += fmt::format("byte {} of {}, which is read-only", offset, name_of(target));
  }
  throw KernelFault{kind, &op, lane, what, target.region != nullptr ? target.region->buffer().name : ""};
}

[[gnu::always_inline]] inline bool fits(const events::Shape& shape, int64_t origin, uint64_t limit) {
  return origin + shape.lowest >= 0 && origin + shape.end <= static_cast<int64_t>(limit) &&
         shape.misaligned == 0;
}

Shapes::Layout layout_of(const Access& access, const Target& target, LaneMask lanes) {
  return {lanes, access.width, target.space == Space::shared, access.banking};
}

/// Adds a piece for each block of the cluster that the lanes point into.
[[gnu::noinline]] void add_in_cluster(const Context& context, const Op& op, const Access& access,
                                      Target target, const Piece& whole, Pieces& pieces) {
  const Block& own = *context.warp->block;
  for (LaneMask left = whole.shape->mask; left != 0;) {
    const uint32_t first = std::countr_zero(left);
    const uint32_t rank = split_cluster_address(own, whole.offset(first)).rank;
    events::Shape& shape = context.worker.shapes.blank();
    shape.offsets = {};
    LaneMask together = 0;
    for_each_bit(left, [&](uint32_t lane) {
      const ClusterAddress address = split_cluster_address(own, whole.offset(lane));
      if (address.rank != rank) return;
      together |= 1U << lane;
      shape.offsets[lane] = static_cast<int32_t>(address.offset);
    });
    left &= ~together;
    target.peer = &peer_of(context, op, rank, first).block != &own ? own.cluster->peer(rank) : nullptr;
    const Piece& piece = pieces.emplace_back(
        Piece{Space::shared, nullptr, &Shapes::measured(shape, layout_of(access, target, together)), 0,
              target.peer});
    if (!fits(shape, 0, target.limit)) raise_fault(op, access, target, piece);
    if (context.tracer != nullptr) context.tracer->note_range(piece, shape.lowest, shape.end);
  }
}

/// The compiler turns three loads from shared memory into one of four elements, even at the memory's end.
/// Returns how many of the load's last bytes nothing uses.
[[gnu::noinline]] uint32_t spare_bytes(const Context& context, const Access& access, const Target& target) {
  if (target.space != Space::shared || access.operation != events::Operation::load) return 0;
  const uint32_t unread = context.grid.program.memory_instructions[access.instruction].unread_bytes;
  return std::min<uint32_t>(std::countl_one(unread << (32 - access.width)), access.width / 4);
}

void add_checked(const Context& context, const Op& op, const Access& access, const Target& target,
                 const events::Shape& shape, int64_t origin, Pieces& pieces) {
  if (target.space == Space::shared && origin + shape.end > kPeerBit && origin + shape.end <= 2 * kPeerBit &&
      (access.is_cluster_wide || access.space == Space::generic)) [[unlikely]]
    return add_in_cluster(context, op, access, target, {Space::shared, nullptr, &shape, origin}, pieces);
  const Piece& piece = pieces.emplace_back(Piece{target.space, target.region, &shape, origin});
  const bool is_read_only = target.space == Space::constant || target.space == Space::param;
  uint64_t limit = target.limit;
  if (!fits(shape, origin, limit) || (is_read_only && access.operation != events::Operation::load)) {
    limit += spare_bytes(context, access, target);
    if (is_read_only || !fits(shape, origin, limit)) raise_fault(op, access, target, piece);
  }
  if (context.tracer != nullptr) context.tracer->note_range(piece, 0, static_cast<int64_t>(limit));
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
        for (uint32_t lane = 0; lane < kWarpSize; ++lane)
          shape.offsets[lane] = static_cast<int32_t>(given[lane] + offset);
        return;
      }
      uint64_t elsewhere = 0;
      for (uint64_t lane = 0; lane < kWarpSize; ++lane) {
        const uint64_t one = (given[lane] + offset) << dropped_bits >> dropped_bits;
        shape.offsets[lane] = static_cast<int64_t>(one - start);
        elsewhere |= uint64_t{(one ^ sum) >> kWindowBits != 0} << lane;
      }
      together &= ~static_cast<LaneMask>(elsewhere);
    });
    if (context.sm.is_timed || context.tracer != nullptr) {
      Shapes::measured(shape, layout_of(access, target, together));
    } else {
      shape.mask = together;
      shape.width = access.width;
      shape.addresses = 0;  // not counted, so it is taken to have gaps
      events::measure_extent(shape);
    }
    add_checked(context, op, access, target, shape, 0, pieces);
    lanes &= ~together;
  }
}

/// Looks a request up in L1, and returns when its data arrives.
[[gnu::always_inline]] inline cache::Arrival access_lines(Context& context, const events::Request& request,
                                                          events::LineId origin, cache::Policy policy) {
  SmUnits& sm = context.sm;
  events::LineAccess* lines = context.worker.lines.add(request.shape->line_count);
  const cache::Arrival arrival = sm.l1.access(request, origin, context.warp->block->index, policy, lines);
  sm.clock.throttle_if_backed_up(sm.l1);
  return arrival;
}

uint8_t sectors_in(const Piece& piece) {
  boost::container::static_vector<uint64_t, kWarpSize> sectors;
  for_each_bit(piece.shape->mask, [&](uint32_t lane) {
    const uint64_t sector = piece.offset(lane) / kSectorBytes;
    if (std::find(sectors.rbegin(), sectors.rend(), sector) == sectors.rend()) sectors.push_back(sector);
  });
  return sectors.size();
}

/// Sends one request through the memory pipe, records it, and notes its arrival in the scoreboard.
void send_request(Context& context, const Access& access, const events::Request& untimed,
                  events::LineId origin) {
  SmClock& clock = context.sm.clock;
  events::Request& request = *context.worker.requests.add(1) = untimed;
  request.time =
      clock.take_memory_pipe(std::max(clock.pipe_ticks(*request.shape), to_ticks(request.remote_sectors)));
  request.barriers = context.warp->block->barriers_passed;
  if (access.adds_floats) request.turns *= 2;
  const bool is_load = access.operation == events::Operation::load;
  const cache::Policy policy = request.space == events::Space::local ? cache::Policy::normal : access.policy;
  const cache::Arrival arrival =
      request.remote_sectors != 0
          ? request.time + request.remote_passes() - 1 + context.grid.device.cluster_latency
      : request.space == events::Space::shared ? clock.shared_arrival(request)
                                               : access_lines(context, request, origin, policy);
  if (!is_load && access.operation != events::Operation::atomic) return;
  Scoreboard& loads = context.warp->scoreboard;
  const uint32_t location = context.grid.program.memory_instructions[access.instruction].site;
  loads.note(access.is_async ? loads.async_entry() : access.entry, clock.load(request, arrival, location));
}

/// Constants and parameters do not go through L1. Their own cache is taken to hit, and serves one address at
/// a time.
void serve_constant(Context& context, const Access& access, const events::Shape& shape) {
  const auto entry = static_cast<uint32_t>(context.grid.program.blocks.size() + access.instruction);
  const Worker::BlockCount added{1, shape.addresses};
  context.worker.block_counts[entry].add(added, 1);
  if (context.tracer != nullptr) return context.tracer->note_count(entry, added);
  if (shape.addresses > 1)
    context.sm.clock.take_memory_pipe((shape.addresses - 1) *
                                      to_ticks(context.grid.device.l1.request_cycles));
}

}  // namespace

const CachedAccess* plan_access(Context& context, const Access& access, const Pattern* pattern, uint64_t base,
                                CachedAccess& slot, CachedAccess& once) {
  const Target target = target_of(context, access.space, base);
  if (target.space != (access.space == Space::shared ? Space::shared : Space::global)) return nullptr;
  Shapes::Layout layout = layout_of(access, target, context.active);
  layout.in_line = base % kLineBytes;
  Shapes& shapes = context.worker.shapes;
  const bool is_cached = shapes.is_worth_caching(pattern, layout);
  const events::Shape& shape =
      is_cached ? shapes.of_pattern(pattern, layout) : shapes.of_pattern_once(pattern, layout);
  CachedAccess& cached = is_cached ? slot : once;
  if (!fits(shape, static_cast<int64_t>(base - layout.in_line - target.start), target.limit)) return nullptr;
  const int64_t first_origin = (kLineBytes - 1 - shape.lowest) & -int64_t{kLineBytes};
  cached = {.pattern = pattern,
            .key = AccessCache::key_of(access.instruction, context.active, base),
            .first_base = target.start + first_origin,
            .reach = target.limit - shape.end - first_origin,
            .shape = &shape,
            .instruction = access.instruction,
            .buffer = target.region != nullptr ? target.region->index() : 0,
            .first_origin = static_cast<int32_t>(first_origin),
            .first_line = target.region != nullptr
                              ? static_cast<events::LineId>(target.region->first_line() + (first_origin >> 7))
                              : 0,
            .class_id = is_cached ? context.worker.access_cache.new_class_id(slot) : 0,
            .pipe_ticks = static_cast<uint16_t>(context.sm.clock.pipe_ticks(shape)),
            .line_count = shape.line_count};
  return &cached;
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
  add_checked(context, op, access, target, context.worker.shapes.of_pattern(value.pattern, layout), origin,
              pieces);
}

Piece locate_one(Context& context, const Op& op, uint32_t lane, uint64_t address, uint8_t width) {
  const Access access{.width = width};
  const Target target = target_of(context, Space::generic, address);
  const auto& shape = context.worker.shapes.of_pattern(nullptr, layout_of(access, target, 1U << lane));
  Pieces pieces;
  add_checked(context, op, access, target, shape, static_cast<int64_t>(address - target.start), pieces);
  if (address % width != 0)
    throw KernelFault{Fault::Kind::misaligned, &op, lane, "passes a misaligned pointer"};
  return pieces[0];
}

void issue(Context& context, const Access& access, const Pieces& pieces) {
  if (!context.sm.is_timed && context.tracer == nullptr) return;
  if (access.is_relaid) return issue_relaid(context, access, pieces);
  const Warp& warp = *context.warp;
  bool global_begun = false;
  bool remote_begun = false;
  for (const Piece& piece : pieces) {
    events::Request whole{
        {0, access.instruction, 0, warp.block->slot, warp.index, events::Space::shared, access.operation},
        piece.shape,
        piece.origin};
    events::LineId origin = 0;
    if (piece.space == Space::global) {
      whole.space = events::Space::global;
      whole.buffer = piece.region->index();
      whole.continues = std::exchange(global_begun, true);
      origin = static_cast<events::LineId>(piece.region->first_line() + (piece.origin >> 7));
    } else if (piece.space == Space::local) {
      whole.space = events::Space::local;
      origin = first_local_line(context.sm.index * context.grid.device.warps_per_sm + warp.number,
                                context.grid.program.stack_bytes);
    } else if (piece.peer != nullptr) {
      whole.remote_sectors = sectors_in(piece);
      whole.continues = std::exchange(remote_begun, true);
    } else if (piece.space != Space::shared) {
      serve_constant(context, access, *piece.shape);
      continue;
    }
    events::expand(
        whole, access.banking, piece.peer == nullptr ? access.reload_instruction : 0,
        [&]() -> events::Shape& { return context.worker.shapes.blank(); },
        [&](const events::Request& request) {
          if (context.tracer != nullptr) return context.tracer->note_request(context, access, request);
          send_request(context, access, request, origin);
        });
  }
}

const std::byte* bytes_to_read(Context& context, const Piece& piece, uint32_t lane, uint64_t offset) {
  if (piece.region != nullptr) return context.sm.stores.read(*piece.region, offset);
  if (piece.space == Space::param) return &context.grid.launch.parameters[offset];
  static constexpr std::array<std::byte, kSectorBytes> kZeros{};
  const std::byte* bytes = bytes_to_write(context, piece, lane, offset, 0);
  return bytes != nullptr ? bytes : kZeros.data();
}

std::byte* bytes_to_write(Context& context, const Piece& piece, uint32_t lane, uint64_t offset,
                          uint32_t width) {
  if (piece.region != nullptr) {
    if (!piece.region->has_contents()) return nullptr;
    if (context.in_global_order && !context.sm.is_isolated) return piece.region->write(offset, width);
    return context.sm.stores.write(*piece.region, offset, width);
  }
  if (piece.space == Space::shared) {
    std::vector<std::byte>& shared = owner_of(context, piece).block.shared;
    return shared.empty() ? nullptr : &shared[offset];
  }
  if ((context.grid.program.needed & origin::kLocal) == 0) return nullptr;
  std::vector<std::byte>& local = context.warp->local;
  const uint64_t row = offset / kSectorBytes * kWarpSize;
  local.resize(std::max(local.size(), (row + kWarpSize) * kSectorBytes));
  return &local[(row + lane) * kSectorBytes + offset % kSectorBytes];
}

}  // namespace warpglass::sim
