#include "core/exec/machine/requests.h"

#include <fmt/core.h>

#include "core/exec/changes/relay.h"

namespace warpglass::exec {
namespace {

using launch::kWindowBits;
using launch::window_start;
using ptx::Space;
using trace::kLineBytes;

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
  const char* verb = access.operation == trace::Operation::load    ? "reads"
                     : access.operation == trace::Operation::store ? "writes"
                                                                   : "updates";
  LaneMask outside = 0;
  for_each_bit(piece.shape->mask, [&](uint32_t lane) {
    const uint64_t offset = piece.offset(lane);
    outside |= LaneMask{offset >= target.limit || offset + access.width > target.limit} << lane;
  });
  const LaneMask wrong = outside != 0 ? outside : piece.shape->misaligned;
  const auto lane = static_cast<uint32_t>(std::countr_zero(wrong != 0 ? wrong : piece.shape->mask));
  const auto offset = static_cast<int64_t>(piece.offset(lane));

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

[[gnu::always_inline]] inline void add_checked(const Op& op, const Access& access, const Target& target,
                                               const trace::Shape& shape, int64_t origin, Pieces& pieces) {
  const Piece& piece = pieces.emplace_back(Piece{target.space, target.region, &shape, origin});
  const bool is_read_only = target.space == Space::constant || target.space == Space::param;
  if (origin + shape.lowest < 0 || origin + shape.end > static_cast<int64_t>(target.limit) ||
      shape.misaligned != 0 || (is_read_only && access.operation != trace::Operation::load)) [[unlikely]] {
    raise_fault(op, access, target, piece);
  }
}

Shapes::Layout layout_of(const Access& access, const Target& target, LaneMask lanes) {
  return {lanes, access.width, target.space == Space::shared, access.banking};
}

[[gnu::noinline]] void locate_each_lane(Context& context, const Op& op, const Access& access, Operand address,
                                        LaneMask lanes, Pieces& pieces) {
  Lanes scratch;
  const Lanes& given = context.lanes(address, scratch);
  const bool is_short = has_short_addresses(access.space);
  const auto address_of = [&](uint32_t lane) -> uint64_t {
    const uint64_t sum = given[lane] + access.offset;
    return is_short ? sign_extend(sum, 32) : low_bits(sum, address.bits);
  };
  while (lanes != 0) {
    const uint64_t first = address_of(std::countr_zero(lanes));
    const Target target = target_of(context, access.space, first);
    trace::LaneOffsets offsets{};
    LaneMask together = 0;
    for_each_bit(lanes, [&](uint32_t lane) {
      const uint64_t one = address_of(lane);
      offsets[lane] = static_cast<int64_t>(one - target.start);
      together |= LaneMask{is_short || (one ^ first) >> kWindowBits == 0} << lane;
    });
    const auto& shape = context.worker.shapes.of_offsets(offsets, layout_of(access, target, together));
    add_checked(op, access, target, shape, 0, pieces);
    lanes &= ~together;
  }
}

/// Takes its turn in the SM's memory pipe, which moves a line's worth of bytes in a cycle.
[[gnu::always_inline]] inline trace::Request& begin_request(Context& context, const Access& access,
                                                            const trace::Shape& shape, trace::Space space,
                                                            uint32_t cycles) {
  SmUnits& sm = context.sm;
  sm.clock = std::max(sm.clock, sm.memory_pipe_free_at);
  sm.memory_pipe_free_at = sm.clock + to_ticks(cycles);
  trace::Request& request = context.worker.requests.emplace_back();
  request.time = to_cycles(sm.clock);
  request.site = access.site;
  request.slot = context.warp->block->slot;
  request.warp = context.warp->index;
  request.space = space;
  request.operation = access.operation;
  request.shape = &shape;
  if (access.operation > trace::Operation::store)
    request.turns = (std::popcount(shape.mask) + shape.addresses - 1) / shape.addresses;
  return request;
}

uint32_t pipe_cycles(const trace::Shape& shape) {
  return (shape.actual + trace::kSectorsPerLine - 1) / trace::kSectorsPerLine;
}

[[gnu::always_inline]] inline void access_lines(Context& context, const trace::Request& request,
                                                trace::LineId origin_line, cache::Policy policy,
                                                trace::Cycle& arrival) {
  const trace::Shape& shape = *request.shape;
  for (uint32_t i = 0; i < shape.line_count; ++i) {
    trace::LineAccess& line = context.worker.lines.emplace_back();
    line.line = origin_line + shape.lines[i].index;
    line.sectors = shape.lines[i].sectors;
    context.sm.l1.access(line, request, context.warp->block->index, policy, arrival);
  }
}

/// Local memory interleaves the lanes' stacks word by word, so a line holds one word of every lane.
[[gnu::noinline]] void issue_local(Context& context, const Access& access, const Piece& piece,
                                   trace::Cycle& arrival) {
  constexpr uint32_t kWord = 4;
  const uint32_t warp =
      context.sm.index * context.grid.device.warps_per_sm + SmUnits::number_of(*context.warp);
  const trace::LineId first_line = kFirstLocalLine + warp * (context.grid.program.stack_bytes / kWord);
  const Shapes::Layout layout{piece.shape->mask, std::min<uint8_t>(access.width, kWord)};
  for (uint32_t part = 0; part < access.width; part += kWord) {
    trace::LaneOffsets offsets{};
    for_each_bit(layout.mask, [&](uint32_t lane) {
      const uint64_t offset = piece.offset(lane) + part;
      offsets[lane] = static_cast<int64_t>(offset / kWord * kLineBytes + lane * kWord + offset % kWord);
    });
    const trace::Shape& shape = context.worker.shapes.of_offsets(offsets, layout);
    trace::Request& request = begin_request(context, access, shape, trace::Space::local, pipe_cycles(shape));
    request.continues = part != 0;
    access_lines(context, request, first_line, cache::Policy::normal, arrival);
  }
}

}  // namespace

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
  if (access.is_relaid) [[unlikely]]
    return issue_relaid(context, access, pieces);
  Warp& warp = *context.warp;
  constexpr uint32_t kAsyncEntries = scoreboard::kEntries - scoreboard::kFirstAsync;
  trace::Cycle& arrival =
      warp.arrivals[access.is_async ? scoreboard::kFirstAsync + warp.async_groups % kAsyncEntries
                                    : access.entry];
  bool global_begun = false;
  for (const Piece& piece : pieces) {
    const trace::Shape& shape = *piece.shape;
    if (piece.space == Space::global) {
      trace::Request& request =
          begin_request(context, access, shape, trace::Space::global, pipe_cycles(shape));
      request.buffer = piece.region->index();
      request.origin = piece.origin;
      request.continues = std::exchange(global_begun, true);
      const auto origin_line = static_cast<trace::LineId>(piece.region->first_line() + (piece.origin >> 7));
      access_lines(context, request, origin_line, access.policy, arrival);
    } else if (piece.space == Space::shared) {
      begin_request(context, access, shape, trace::Space::shared, shape.actual).origin = piece.origin;
      if (access.operation == trace::Operation::load || access.operation == trace::Operation::atomic) {
        const trace::Cycle last_wavefront = to_cycles(context.sm.clock) + shape.actual - 1;
        arrival = std::max(arrival, last_wavefront + context.grid.device.shared_latency);
      }
    } else if (piece.space == Space::local) {
      issue_local(context, access, piece, arrival);
    }
  }
}

const std::byte* bytes_to_read(Context& context, const Piece& piece, uint32_t lane, uint64_t offset) {
  if (piece.region != nullptr) return context.sm.stores.read(*piece.region, offset);
  if (piece.space == Space::param) return &context.grid.launch.parameters[offset];
  static constexpr std::array<std::byte, trace::kSectorBytes> kZeros{};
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
  const bool is_shared = piece.space == Space::shared;
  std::vector<std::byte>& bytes = is_shared ? context.warp->block->shared : context.warp->local;
  if (bytes.empty()) return nullptr;
  return &bytes[is_shared ? offset : lane * uint64_t{context.grid.program.stack_bytes} + offset];
}

}  // namespace warpglass::exec
