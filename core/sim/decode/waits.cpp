#include <array>

#include "core/sim/decode/ir.h"

// ptxas moves loads up and their uses down, so a warp issues a basic block's independent loads together.
// To match that, arithmetic never waits: it passes on what it would have waited for, and the warp waits at
// the first timed op that needs the value, or else at the block's end.
namespace warpglass::sim {
namespace {

using scoreboard::Mask;

/// Gives each load its entry. Returns, for each register, the entries of the loads that write it.
std::vector<Mask> assign_entries(Ir& ir) {
  constexpr uint32_t kGlobalEntries = scoreboard::kFirstAsync - scoreboard::kFirstGlobal;
  std::vector<Mask> loaded_by(ir.register_count());
  uint32_t global_loads = 0;
  for (IrOp& op : ir.ops) {
    if (op.kind != Op::Kind::access || op.access.is_async || op.results.empty()) continue;
    if (op.access.space == ptx::Space::constant || op.access.space == ptx::Space::param) continue;
    const bool is_shared = op.access.space == ptx::Space::shared;
    op.access.entry =
        is_shared ? scoreboard::kShared : scoreboard::kFirstGlobal + global_loads++ % kGlobalEntries;
    for (Operand result : op.results) loaded_by[result.index] |= 1U << op.access.entry;
  }
  return loaded_by;
}

class BlockWaits {
 public:
  explicit BlockWaits(Ir& ir) : loaded_by_(assign_entries(ir)), written_(ir.register_count()) {}

  void place(std::vector<IrOp>& ops, const Ir::Block& block) {
    first_op_ = block.first_op;
    waited_at_ = {};
    Mask used = 0;
    for (uint32_t index = block.first_op + 1; index < block.end_op; ++index) {
      IrOp& op = ops[index];
      Mask needs = op.is_guarded ? outstanding(op.guard) : 0;
      for (Operand source : op.sources) needs |= outstanding(source);
      used |= needs;
      if (op.is_timed()) {
        op.waits |= op.ends_block() || op.is_scheduling_fence ? used : needs;
        for_each_bit(op.waits, [&](uint32_t entry) { waited_at_[entry] = index; });
        used &= ~op.waits;
      }
      for (Operand result : op.results) {
        const Mask own = op.is_timed() ? loaded_by_[result.index] & 1U << op.access.entry : needs;
        written_[result.index] = {static_cast<Mask>(own | (op.is_guarded ? outstanding(result) : 0)), index};
      }
    }
  }

 private:
  struct Written {
    Mask needs = 0;
    uint32_t at = 0;
  };

  Mask outstanding(Operand operand) const {
    if (operand.is_constant) return 0;
    Written last = written_[operand.index];
    if (last.at <= first_op_) last = {loaded_by_[operand.index], first_op_};
    for_each_bit(last.needs,
                 [&](uint32_t entry) { last.needs ^= Mask{waited_at_[entry] > last.at} << entry; });
    return last.needs;
  }

  std::vector<Mask> loaded_by_;
  std::vector<Written> written_;
  std::array<uint32_t, scoreboard::kEntries> waited_at_{};
  uint32_t first_op_ = 0;
};

}  // namespace

void place_waits(Ir& ir) {
  BlockWaits waits(ir);
  for (const Ir::Block& block : ir.blocks) waits.place(ir.ops, block);
}

}  // namespace warpglass::sim
