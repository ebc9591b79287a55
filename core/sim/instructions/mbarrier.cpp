#include "core/sim/instructions/load_store.h"

namespace warpglass::sim {
namespace {

using Action = MbarrierAction;

/// The state that an arrival returns: its phase, and above that the arrivals that were pending.
constexpr unsigned kPendingShift = 40;

uint64_t act(PhaseBarrier& barrier, Action action, uint64_t operand, uint64_t transactions) {
  const auto count = static_cast<int64_t>(low_bits(operand, 32));
  const uint64_t state = barrier.phase | static_cast<uint64_t>(barrier.pending) << kPendingShift;
  switch (action) {
    case Action::init:
    case Action::inval: barrier = {.expected = count, .pending = count}; return 0;
    case Action::test_wait:
    case Action::try_wait: return low_bits(operand, kPendingShift) != barrier.phase ? 1 : 0;
    case Action::test_parity: return (operand ^ barrier.phase) & 1;
    case Action::expect_tx: barrier.transactions += count; break;
    case Action::complete_tx: barrier.transactions -= count; break;
    case Action::arrive_drop: barrier.expected -= count; [[fallthrough]];
    case Action::arrive:
      barrier.transactions += static_cast<int64_t>(low_bits(transactions, 32));
      barrier.pending -= count;
  }
  if (barrier.pending <= 0 && barrier.transactions == 0) {
    ++barrier.phase;
    barrier.pending = barrier.expected;
  }
  return state;
}

const Op* run_mbarrier(Context& context, const Op& op) {
  return perform(context, op, [&](const Piece& piece) {
    if (piece.space != ptx::Space::shared)
      throw KernelFault{Fault::Kind::invalid_operand, &op, context.first_lane(),
                        "uses an mbarrier outside shared memory"};
    Lanes results{};
    for_each_bit(context.active, [&](uint32_t lane) {
      PhaseBarrier& barrier = context.warp->block->phase_barriers[piece.offset(lane)];
      results[lane] =
          act(barrier, op.as<Action>(), context.lane(op.sources[1], lane), context.lane(op.sources[2], lane));
    });
    if (!op.results.empty()) context.set_lanes(op.results[0], results, op);
  });
}

IrOp& emit_action(Decoder& in, Action action, size_t address_index, Operand operand, Operand transactions) {
  Access access = take_access(in);
  const auto [base, offset] = in.address(address_index, access.space);
  access.offset = offset;
  access.width = 8;
  access.operation = action <= Action::inval       ? events::Operation::store
                     : action >= Action::test_wait ? events::Operation::load
                                                   : events::Operation::atomic;
  std::vector<Operand> results;
  if (address_index == 1) results.push_back(in.result(action >= Action::test_wait ? Type::pred : Type::b64));
  IrOp& op = emit_access(in.out, run_mbarrier, access, results, {base, operand, transactions},
                         events::Form::mbarrier);
  op.payload = action;
  op.affine = Affine::signal;
  op.deciding_sources = op.sources.size();
  op.has_own_state = op.is_scheduling_fence = true;
  return op;
}

/// An arrival after this thread's copies complete. Without .noinc it first raises the pending count, so the
/// two cancel.
void decode_arrival_after_copies(Decoder& in) {
  in.ignore({"async", "mbarrier", "arrive"});
  const Operand count = in.out.constant(in.take("noinc") ? 1 : 0);
  emit_action(in, Action::arrive, 0, count, in.out.constant(0)).waits =
      static_cast<scoreboard::Mask>(~scoreboard::kLoads);
}

}  // namespace

std::optional<Pipe> decode_mbarrier(Decoder& in) {
  Emitter& out = in.out;
  if (in.is("cp") && in.instruction.has("mbarrier")) {
    decode_arrival_after_copies(in);
    return Pipe::load_store;
  }
  if (!in.is("mbarrier")) return std::nullopt;
  if (in.take("pending_count")) {
    emit_move(out, in.result(), emit_shift_down(out, in.source(1, Type::b64), kPendingShift));
    return Pipe::load_store;
  }
  const auto named = in.take_enum<Action>(
      {"init", "inval", "arrive", "arrive_drop", "expect_tx", "complete_tx", "test_wait", "try_wait"});
  if (!named) in.refuse("it is not supported");
  const Action action = in.take("parity") ? Action::test_parity : *named;
  in.ignore({"noComplete"});
  const size_t address_index = in.operand(0).kind == ptx::Operand::Kind::address ? 0 : 1;
  const Operand one = out.constant(1);
  const Operand given =
      in.operand_count() > address_index + 1 ? in.source(address_index + 1, Type::b64) : one;
  if (in.instruction.has("try_wait")) in.ignore_further_operands();  // a hint of how long to wait
  const bool expects_bytes = in.take("expect_tx");
  emit_action(in, action, address_index, expects_bytes ? one : given,
              expects_bytes ? given : out.constant(0));
  return Pipe::load_store;
}

}  // namespace warpglass::sim
