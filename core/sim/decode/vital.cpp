#include <algorithm>
#include <ranges>

#include "core/sim/decode/ir.h"

namespace warpglass::sim {
namespace {

/// A slice that also follows control: a branch is in it only if it decides whether something in it runs.
class ControlSlice {
 public:
  using IsRoot = bool (*)(const IrOp&);

  ControlSlice(Ir& ir, std::vector<bool>& registers, IsRoot is_root)
      : ir_(ir), registers_(registers), is_root_(is_root), blocks_(ir.blocks.size()) {
    registers.assign(ir.register_count(), false);
  }

  void close() {
    do {
      changed_ = false;
      for (uint32_t index : ir_.flow_order | std::views::reverse) visit(ir_.ops[index]);
    } while (changed_);
  }

 private:
  void need(Operand operand) {
    if (operand.is_constant || registers_[operand.index]) return;
    registers_[operand.index] = true;
    changed_ = true;
  }

  void need_sources(const IrOp& op) {
    if (op.is_guarded) need(op.guard);
    const size_t count = op.moves_data ? op.sources.size() : op.deciding_sources;
    for (Operand source : op.sources | std::views::take(count)) need(source);
  }

  void need_block(uint32_t first) {
    for (std::vector<uint32_t> open{first}; !open.empty();) {
      const uint32_t block = open.back();
      open.pop_back();
      if (blocks_[block]) continue;
      blocks_[block] = true;
      for (uint32_t controller : ir_.program.blocks[block].controllers) {
        need_sources(ir_.last_op(ir_.blocks[controller]));
        open.push_back(controller);
      }
    }
  }

  void visit(const IrOp& op) {
    const auto is_in_slice = [&](Operand result) -> bool { return registers_[result.index]; };
    if (!is_root_(op) && std::ranges::none_of(op.results, is_in_slice)) return;
    need_sources(op);
    need_block(op.block);
  }

  Ir& ir_;
  std::vector<bool>& registers_;
  IsRoot is_root_;
  std::vector<bool> blocks_;
  bool changed_ = false;
};

}  // namespace

void find_vital(Ir& ir) {
  ControlSlice(ir, ir.is_vital, [](const IrOp& op) { return op.does_more_than_wait(); }).close();
}

void find_ending(Ir& ir) {
  ControlSlice(ir, ir.is_ending, [](const IrOp& op) {
    if (op.kind == Op::Kind::access) return op.access.steers || op.has_own_state;
    return op.does_more_than_wait() || (op.loop.is_back_edge && !op.loop.is_idle);
  }).close();
}

}  // namespace warpglass::sim
