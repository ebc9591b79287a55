#include "core/sim/instructions/load_store.h"

#include <algorithm>

#include "core/sim/instructions/bulk/prefetch.h"
#include "core/sim/instructions/mbarrier.h"
#include "core/sim/instructions/parameters.h"
#include "core/sim/machine/sync_events.h"

namespace warpglass::sim {
namespace {

using events::Operation;

/// Reports a load or a store word by word, before it takes effect.
void report_piece(Context& context, const Op& op, const Piece& piece) {
  const bool is_load = op.access.operation == Operation::load;
  const size_t count = is_load ? op.results.size() : op.sources.size() - 1;
  const uint32_t size = op.access.width / count;
  for (uint32_t element = 0; element < count; ++element) {
    for_each_bit(context.active, [&](uint32_t lane) {
      const uint64_t offset = piece.offset(lane) + element * size;
      const uint64_t before = read_bytes(bytes_to_read(context, piece, lane, offset), size);
      const uint64_t after =
          is_load ? before : low_bits(context.lane(op.sources[1 + element], lane), 8 * size);
      using EventKind = events::SyncEvent::Kind;
      report_word(context, op, piece, lane, offset,
                  {.before = before, .after = after, .kind = is_load ? EventKind::load : EventKind::store});
    });
  }
}

/// Calls `visit` with a size that is a constant where it is a common one.
void with_size(uint32_t size, auto visit) {
  size == 4 ? visit(std::integral_constant<uint32_t, 4>{}) : visit(size);
}

/// Where the piece's origin lies on the host, if all its bytes are in one array there.
const std::byte* origin_on_host(Context& context, const Piece& piece) {
  if (piece.space == ptx::Space::shared) {
    const std::byte* const shared = bytes_to_write(context, piece, 0, 0, 0);
    return shared != nullptr ? shared + piece.origin : nullptr;
  }
  if (piece.region == nullptr) return nullptr;
  const std::span<const std::byte> stored = piece.region->stored();
  const uint64_t end = piece.origin + piece.shape->end;
  const bool is_whole =
      end <= stored.size() &&
      !context.sm.stores.may_hold(*piece.region, piece.origin + piece.shape->lowest, end - 1);
  return is_whole ? stored.data() + piece.origin : nullptr;
}

/// A signed word is extended by its sign.
template <typename Word>
void gather_words(const std::byte* origin, const int64_t* offsets, LaneMask active, uint64_t* lanes) {
  const auto gather = [=](size_t lane) {
    Word word = 0;
    std::memcpy(&word, origin + offsets[lane], sizeof word);
    lanes[lane] = static_cast<uint64_t>(word);  // NOLINT(bugprone-signed-char-misuse)
  };
  if (active != kAllLanes) return for_each_bit(active, gather);
#pragma GCC unroll 8
  for (size_t lane = 0; lane < kWarpSize; ++lane) gather(lane);
}

/// Looks for the bytes of one line at a time, or in local memory for those of each lane.
[[gnu::noinline]] void gather_bytes(Context& context, const Piece& piece, uint32_t skipped, uint32_t size,
                                    unsigned sign_bits, uint64_t* lanes) {
  const uint64_t within = piece.region != nullptr ? kLineBytes - 1 : 0;
  uint64_t start = ~uint64_t{0};
  const std::byte* from = nullptr;
  for_each_bit(context.active, [&](uint32_t lane) {
    const uint64_t offset = piece.offset(lane) + skipped;
    if ((offset & ~within) != start) {
      from = bytes_to_read(context, piece, lane, offset & ~within);
      start = piece.space == ptx::Space::local ? start : offset & ~within;
    }
    lanes[lane] = sign_extend(read_bytes(from + (offset & within), size), sign_bits);
  });
}

void load_piece(Context& context, const Op& op, const Piece& piece) {
  if (tracks_definedness(context, piece)) check_defined(context, op, piece);
  if (is_reported(context, op.access)) report_piece(context, op, piece);
  const uint32_t bytes = op.access.width >> std::countr_zero(op.results.size());
  const unsigned sign_bits = ptx::is_signed(op.type) ? 8 * bytes : 64;
  const events::Shape& shape = *piece.shape;
  const bool is_uniform = piece.space != ptx::Space::local && shape.end - shape.lowest == op.access.width;
  const std::byte* const origin = is_uniform ? nullptr : origin_on_host(context, piece);
  for (uint32_t skipped = 0; const Operand& result : op.results) {
    if (is_uniform) {
      const std::byte* from = bytes_to_read(context, piece, 0, piece.offset(context.first_lane()) + skipped);
      context.set(result, {static_cast<uint64_t>(sign_extend(read_bytes(from, bytes), sign_bits))});
    } else if (uint64_t* const lanes = context.open(result).data(); origin == nullptr) {
      gather_bytes(context, piece, skipped, bytes, sign_bits, lanes);
    } else {
      const bool is_signed = sign_bits != 64;
      const auto gather = bytes == 4   ? is_signed ? gather_words<int32_t> : gather_words<uint32_t>
                            : bytes == 8 ? gather_words<uint64_t>
                          : bytes == 2 ? is_signed ? gather_words<int16_t> : gather_words<uint16_t>
                          : is_signed ? gather_words<int8_t>
                                       : gather_words<uint8_t>;
      gather(origin + skipped, shape.offsets.data(), context.active, lanes);
    }
    skipped += bytes;
  }
}

/// Lanes that write every byte of a range are copied one line at a time.
void store_without_gaps(Context& context, const Op& op, const Piece& piece) {
  const uint32_t count = op.sources.size() - 1;
  const uint32_t bytes = op.access.width / count;
  std::array<std::byte, size_t{kWarpSize} * kSectorBytes> gathered;
  for (uint32_t element = 0; element < count; ++element) {
    Lanes scratch;
    const Lanes& lanes = context.lanes(op.sources[1 + element], scratch);
    with_size(bytes, [&, to = gathered.data() + element * bytes, offsets = piece.shape->offsets.data(),
                      lowest = piece.shape->lowest](auto size) {
      for_each_bit(context.active,
                   [&](uint32_t lane) { write_bytes(to + (offsets[lane] - lowest), lanes[lane], size); });
    });
  }
  const uint64_t first = piece.origin + piece.shape->lowest;
  const uint64_t end = piece.origin + piece.shape->end;
  for (uint64_t offset = first; offset < end; offset = round_up(offset + 1, kLineBytes)) {
    const auto run = static_cast<uint32_t>(std::min(end, round_up(offset + 1, kLineBytes)) - offset);
    if (std::byte* to = bytes_to_write(context, piece, 0, offset, run))
      std::memcpy(to, &gathered[offset - first], run);
  }
}

void store_piece(Context& context, const Op& op, const Piece& piece) {
  if (tracks_definedness(context, piece)) define(context, op, piece);
  if (is_reported(context, op.access)) report_piece(context, op, piece);
  if (piece.region != nullptr && piece.shape->has_no_gaps()) return store_without_gaps(context, op, piece);
  const uint32_t count = op.sources.size() - 1;
  const uint32_t bytes = op.access.width >> std::countr_zero(count);
  std::byte* const shared =
      piece.space == ptx::Space::shared ? bytes_to_write(context, piece, 0, 0, 0) : nullptr;
  for (uint32_t element = 0; element < count; ++element) {
    Lanes scratch;
    const Lanes& lanes = context.lanes(op.sources[1 + element], scratch);
    with_size(bytes,
              [&, origin = piece.origin + element * bytes, offsets = piece.shape->offsets.data()](auto size) {
                if (shared != nullptr) {
                  return for_each_bit(context.active, [=, from = lanes.data()](size_t lane) {
                    write_bytes(shared + (origin + offsets[lane]), from[lane], size);
                  });
                }
                for_each_bit(context.active, [&](uint32_t lane) {
                  if (std::byte* to = bytes_to_write(context, piece, lane, origin + offsets[lane], size))
                    write_bytes(to, lanes[lane], size);
                });
              });
  }
}

const Op* run_load_or_store(Context& context, const Op& op) {
  return perform(context, op, [&](const Piece& piece) { op.move(context, op, piece); });
}

Pipe decode_load_or_store(Decoder& in, bool is_load) {
  Access access = take_access(in);
  const size_t data_index = is_load ? 0 : 1;
  const size_t address_index = 1 - data_index;
  access.width = checked_width(in, in.elements(data_index).size());
  std::vector<Operand> data = data_operands(in, data_index, is_load);
  if (access.space == ptx::Space::param) {
    if (decode_named_parameter(in, in.operand(address_index), data, is_load)) return Pipe::integer;
    if (!in.out.current->function->is_kernel) access.space = ptx::Space::local;
  }
  const auto [base, offset] = in.address(address_index, access.space);
  access.offset = offset;
  if (is_load) {
    emit_load(in.out, access, base, std::move(data)).type = in.type();
  } else {
    emit_store(in.out, access, base, std::move(data));
  }
  return Pipe::load_store;
}

}  // namespace

std::vector<Operand> data_operands(Decoder& in, size_t index, bool are_results) {
  std::vector<Operand> found;
  for (const ptx::Operand& element : in.elements(index)) {
    found.push_back(are_results ? in.result(element) : in.source(element, in.type()));
    if (in.type() == Type::b128) found.push_back(in.upper_half(element));
  }
  return found;
}

// .nc needs no path of its own: from Volta on, the read-only path is the L1 itself.
Access take_access(Decoder& in) {
  Access access{.space = in.take_space()};
  access.is_read_only = in.take("nc");
  access.is_cluster_wide = in.instruction.has("shared::cluster");
  in.ignore({"weak", "ca", "wb", "wt", "unified", "v2", "v4", "v8", "cluster", "gpu", "sys"});
  if (in.take_one_of({"cs", "lu", "L1::evict_first"})) access.policy = cache::Policy::evict_first;
  if (in.take("L1::no_allocate")) access.policy = cache::Policy::no_allocate;
  if (in.take_one_of({"cg", "cv"})) access.policy = cache::Policy::bypass_l1;
  in.ignore({"L1::*", "L2::*", "mmio"});

  access.is_ordered = in.take_one_of({"volatile", "relaxed", "acquire", "release", "acq_rel"}).has_value();
  const bool stays_in_block = in.take("cta");
  if (access.is_ordered && !stays_in_block) access.policy = cache::Policy::bypass_l1;
  return access;
}

uint8_t checked_width(Decoder& in, size_t count) {
  const size_t width = count * ptx::bytes_of(in.type());
  if (in.type() == Type::pred || !std::has_single_bit(width) || width > kSectorBytes) {
    in.refuse("its access width is not supported");
  }
  return width;
}

IrOp& emit_access(Emitter& out, Handler run, Access access, std::vector<Operand> results,
                  std::vector<Operand> sources, events::Form form) {
  access.instruction = out.add_memory_instruction(access.operation, form);
  IrOp& op = out.emit(Op::Kind::access, run, std::move(results), std::move(sources));
  op.access = access;
  op.deciding_sources = 1;
  return op;
}

IrOp& emit_load(Emitter& out, Access access, Operand address, std::vector<Operand> results,
                events::Form form) {
  access.operation = Operation::load;
  IrOp& op = emit_access(out, run_load_or_store, access, std::move(results), {address}, form);
  op.move = load_piece;
  return op;
}

IrOp& emit_store(Emitter& out, Access access, Operand address, std::vector<Operand> values,
                 events::Form form) {
  access.operation = Operation::store;
  values.insert(values.begin(), address);
  IrOp& op = emit_access(out, run_load_or_store, access, {}, std::move(values), form);
  op.move = store_piece;
  return op;
}

std::optional<Pipe> decode_load_store(Decoder& in) {
  if (in.is("st") && in.take("async")) return decode_async_update(in, decode_load_store);
  if (in.is("ld") || in.is("ldu") || in.is("st")) return decode_load_or_store(in, !in.is("st"));
  if (in.is("createpolicy")) {
    in.ignore({"*"});  // decode/l2_hints.cpp reads the policy from the instruction
    emit_move(in.out, in.result(), in.out.constant(0));
  } else if (in.is("prefetch") || in.is("prefetchu")) {
    decode_prefetch(in);
  } else if (in.is("applypriority") || in.is("discard")) {
    in.ignore({"*"});
    in.out.warn("'" + in.instruction.opcode + "' is not modelled, so L2 may keep lines longer than on a GPU");
  } else {
    return std::nullopt;
  }
  return Pipe::load_store;
}

}  // namespace warpglass::sim
