#include <algorithm>
#include <array>
#include <set>

#include "core/ptx/control_flow.h"
#include "core/sim/decode/ir.h"

namespace warpglass::sim {
namespace {

/// The range of ops in which a register is live.
struct Lifetime {
  uint32_t first = kNoOp;
  uint32_t last = 0;
  uint8_t bits = 64;
  bool is_written = false;
  std::vector<uint32_t> read_before_written;  ///< Blocks.
  std::vector<uint32_t> overwritten;          ///< Blocks, ascending.

  void cover(uint32_t op) {
    first = std::min(first, op);
    last = std::max(last, op);
  }
};

template <typename Visit>
void for_each_read(IrOp& op, Visit&& visit) {
  if (op.is_guarded) visit(op.guard);
  std::ranges::for_each(op.sources, visit);
}

bool is_own_register(Operand operand) {
  return !operand.is_constant && !operand.in_callee && operand.bits != 0;
}

void note_reads_and_writes(Ir& ir, std::vector<Lifetime>& lifetimes) {
  auto& ops = ir.ops;
  for (uint32_t index = 0; index < ops.size(); ++index) {
    IrOp& op = ops[index];
    const auto note_once = [&](std::vector<uint32_t>& blocks) {
      if (blocks.empty() || blocks.back() != op.block) blocks.push_back(op.block);
    };
    for_each_read(op, [&](Operand source) {
      if (!is_own_register(source)) return;
      Lifetime& lifetime = lifetimes[source.index];
      lifetime.cover(index);
      if (lifetime.overwritten.empty() || lifetime.overwritten.back() != op.block) {
        note_once(lifetime.read_before_written);
      }
    });
    for (Operand result : op.results) {
      if (!is_own_register(result)) continue;
      lifetimes[result.index].cover(index);
      lifetimes[result.index].bits = result.bits;
      lifetimes[result.index].is_written = true;
      if (!op.is_guarded || ir.is_temporary[result.index]) note_once(lifetimes[result.index].overwritten);
    }
  }
}

/// Stretches each lifetime back from its reads, along every path, to its writes.
std::vector<Lifetime> find_lifetimes(Ir& ir) {
  std::vector<Lifetime> lifetimes(ir.register_count());
  note_reads_and_writes(ir, lifetimes);
  ptx::Graph successors;
  for (const Ir::Block& block : ir.blocks) successors.push_back(block.successors);
  const ptx::Graph predecessors = ptx::reversed(successors);

  std::vector<const Lifetime*> visited_by(ir.blocks.size());
  for (Lifetime& lifetime : lifetimes) {
    for (auto& open = lifetime.read_before_written; !open.empty();) {
      const uint32_t block = open.back();
      open.pop_back();
      if (std::exchange(visited_by[block], &lifetime) == &lifetime) continue;
      lifetime.cover(ir.blocks[block].first_op);
      for (uint32_t before : predecessors[block]) {
        lifetime.cover(ir.blocks[before].end_op - 1);
        if (!std::ranges::binary_search(lifetime.overwritten, before)) open.push_back(before);
      }
    }
  }
  return lifetimes;
}

/// A linear scan. An op's results never share a slot with its other sources, so handlers may write early.
void scan(Ir& ir, Function& function, const std::vector<Lifetime>& lifetimes,
          const std::vector<std::vector<uint32_t>>& starting_at, std::vector<uint32_t>& slot_of) {
  std::array<uint32_t, 64> in_use{};
  uint64_t live_slots = 0;
  const auto count_slot = [&](uint32_t slot, int change) {
    in_use[slot % 64] += change;
    live_slots = (live_slots & ~(uint64_t{1} << slot % 64)) | uint64_t{in_use[slot % 64] != 0} << slot % 64;
  };
  for (; function.slots < function.pinned.size(); ++function.slots) count_slot(function.slots, 1);

  std::set<uint32_t> free_slots;
  std::set<std::pair<uint32_t, uint32_t>> endings;
  for (uint32_t index = function.first_op; index < function.end_op; ++index) {
    for (; !endings.empty() && endings.begin()->first < index; endings.erase(endings.begin())) {
      free_slots.insert(endings.begin()->second);
      count_slot(endings.begin()->second, -1);
    }
    for (uint32_t reg : starting_at[index]) {
      slot_of[reg] = free_slots.empty() ? function.slots++ : free_slots.extract(free_slots.begin()).value();
      endings.emplace(lifetimes[reg].last, slot_of[reg]);
      count_slot(slot_of[reg], 1);
    }
    ir.ops[index].live_slots = live_slots;
  }
}

/// Gives each backward branch the registers that are live at it.
void note_live(Ir& ir, const std::vector<Lifetime>& lifetimes, const std::vector<uint32_t>& slot_of) {
  auto& ops = ir.ops;
  std::vector<uint32_t> branches;
  for (uint32_t index = 0; index < ops.size(); ++index) {
    if (ops[index].loop.is_back_edge) branches.push_back(index);
  }
  for (uint32_t reg = 0; reg < lifetimes.size(); ++reg) {
    const Lifetime& lifetime = lifetimes[reg];
    for (auto at = std::ranges::lower_bound(branches, lifetime.first);
         at != branches.end() && *at <= lifetime.last; ++at) {
      Loop& loop = ops[*at].loop;
      const Operand slot{.index = slot_of[reg], .bits = lifetime.bits};
      loop.live.push_back(slot);
      if (!ir.is_steering[reg]) continue;
      const uint32_t header = ops[*at].targets[0];
      const auto written = std::ranges::lower_bound(lifetime.overwritten, ops[header].block);
      loop.has_counter |=
          lifetime.first <= header && written != lifetime.overwritten.end() && *written <= ops[*at].block;
      (loop.is_idle || ir.is_vital[reg] ? loop.steering : ir.program.blocks[ops[*at].block].spin.pauses)
          .push_back(slot);
      if (loop.is_idle || ir.is_ending[reg]) loop.ending.push_back(slot);
    }
  }
}

}  // namespace

void assign_slots(Ir& ir) {
  Program& program = ir.program;
  std::vector<Lifetime> lifetimes = find_lifetimes(ir);
  std::vector<uint32_t> slot_of(lifetimes.size(), kNoOp);
  for (const Function& function : program.functions) {
    for (uint32_t slot = 0; slot < function.pinned.size(); ++slot) {
      slot_of[function.pinned[slot]] = slot;
      // The caller reads the results.
      if (Lifetime& lifetime = lifetimes[function.pinned[slot]]; lifetime.is_written)
        lifetime.cover(function.end_op - 1);
    }
  }
  std::vector<std::vector<uint32_t>> starting_at(ir.ops.size());
  for (uint32_t reg = 0; reg < lifetimes.size(); ++reg) {
    if (lifetimes[reg].first != kNoOp && slot_of[reg] == kNoOp)
      starting_at[lifetimes[reg].first].push_back(reg);
  }

  for (Function& function : program.functions) {
    scan(ir, function, lifetimes, starting_at, slot_of);
    const auto renumber = [&](Operand& operand) {
      if (!operand.is_constant && operand.bits != 0)
        operand.index = slot_of[operand.index] + (operand.in_callee ? function.slots : 0);
    };
    for (uint32_t index = function.first_op; index < function.end_op; ++index) {
      for_each_read(ir.ops[index], renumber);
      std::ranges::for_each(ir.ops[index].results, renumber);
    }
  }
  note_live(ir, lifetimes, slot_of);
}

}  // namespace warpglass::sim
