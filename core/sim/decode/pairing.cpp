// From Volta on, lanes in the two arms of a branch may each execute a shuffle that names them all. Such
// shuffles are given a register in common, so that the passes follow values from one to the other.
#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "core/sim/decode/ir.h"
#include "core/sim/instructions/collective.h"

namespace warpglass::sim {
namespace {

class Pairing {
 public:
  explicit Pairing(Ir& ir) : ir_(ir), ops_(ir.ops) {}

  void run() {
    for (uint32_t index = 0; index + 1 < ops_.size(); ++index) {
      if (precedes_collective(ops_[index], ops_[index + 1])) syncs_.push_back(index);
    }
    if (syncs_.size() < 2) return;
    for (const IrOp& op : ops_) {
      if (op.kind != Op::Kind::call) continue;
      for (uint32_t callee : op.targets)
        call_blocks_.try_emplace(ops_[ir_.program.functions[callee].first_op].block, op.block);
    }
    for (uint32_t sync = 0; sync < syncs_.size(); ++sync) note_arms(sync);

    partners_.resize(syncs_.size());
    std::iota(partners_.begin(), partners_.end(), 0);
    std::set<uint32_t> paired;
    for (const auto& [key, found] : by_branch_) {
      if (found.arms.size() < 2) continue;
      for (uint32_t sync : found.syncs) partners_[leader_of(sync)] = leader_of(found.syncs.front());
      paired.insert(found.syncs.begin(), found.syncs.end());
    }
    for (uint32_t sync : paired) link(sync);
  }

 private:
  /// The collectives of one kind that a branch leads to.
  struct Under {
    std::set<uint32_t> arms;
    std::vector<uint32_t> syncs;
  };

  /// Blocks that run together have the same controllers, so the first of them stands for the arm.
  uint32_t arm_of(uint32_t branch, uint32_t block) const {
    for (uint32_t arm : ir_.blocks[branch].successors) {
      uint32_t next = arm;
      while (next != block && next != kNoOp && next != ir_.blocks[branch].post_dominator)
        next = ir_.blocks[next].post_dominator;
      if (next == block) return arm;
    }
    return kNoOp;
  }

  uint32_t entry_of_function(uint32_t block) const {
    const auto& functions = ir_.program.functions;
    const auto after =
        std::ranges::upper_bound(functions, ir_.blocks[block].first_op, {}, &Function::first_op);
    return ops_[after[-1].first_op].block;
  }

  void note_arms(uint32_t sync) {
    const IrOp& collective = ops_[syncs_[sync] + 1];
    std::set<uint32_t> seen;
    for (std::vector<uint32_t> open{collective.block}; !open.empty();) {
      const uint32_t block = open.back();
      open.pop_back();
      if (!seen.insert(block).second) continue;
      for (uint32_t branch : ir_.program.blocks[block].controllers) {
        if (branch >= block) continue;  // a loop's test, which decides the next iteration
        Under& under = by_branch_[{branch, reinterpret_cast<uintptr_t>(collective.run), collective.payload,
                                   collective.type}];
        under.arms.insert(arm_of(branch, block));
        under.syncs.push_back(sync);
        open.push_back(branch);
      }
      if (const auto call = call_blocks_.find(entry_of_function(block)); call != call_blocks_.end())
        open.push_back(call->second);
    }
  }

  uint32_t leader_of(uint32_t sync) {
    while (partners_[sync] != sync) sync = partners_[sync] = partners_[partners_[sync]];
    return sync;
  }

  void link(uint32_t sync) {
    const uint32_t leader = leader_of(sync);
    const auto [entry, is_new] = registers_.try_emplace(leader, ir_.register_count());
    if (is_new) ir_.is_temporary.push_back(true);
    const Operand common{.index = entry->second, .bits = 0};

    IrOp& wait = ops_[syncs_[sync]];
    IrOp& collective = ops_[syncs_[sync] + 1];
    wait.payload = WarpSync{.exchanges_values = true, .pairing = leader};
    wait.sources.push_back(collective.sources.front());
    wait.results = {common};
    // An election's only source is its mask, which has to stay first as well as last.
    if (collective.sources.size() > 1) collective.sources.insert(collective.sources.end() - 1, common);
    collective.deciding_sources = collective.sources.size();
  }

  Ir& ir_;
  std::vector<IrOp>& ops_;
  std::vector<uint32_t> syncs_;
  std::map<uint32_t, uint32_t> call_blocks_;  ///< By the callee's first block.
  std::map<std::tuple<uint32_t, uintptr_t, Payload, ptx::Type>, Under> by_branch_;
  std::vector<uint32_t> partners_;  ///< A union-find forest over `syncs_`.
  std::map<uint32_t, uint32_t> registers_;
};

}  // namespace

void pair_collectives(Ir& ir) { Pairing(ir).run(); }

}  // namespace warpglass::sim
