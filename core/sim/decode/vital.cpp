#include <algorithm>
#include <ranges>

#include "core/sim/decode/ir.h"

namespace warpglass::sim {
namespace {

/// A slice that also follows control: a branch is in it only if it decides whether something in it runs.
class VitalSlice {
 public:
  explicit VitalSlice(Ir& ir) : ir_(ir), runs_vital_(ir.blocks.size()) {
    ir.is_vital.assign(ir.register_count(), false);
  }

  void close() {
    do {
      changed_ = false;
      for (uint32_t index : ir_.flow_order | std::views::reverse) visit(ir_.program.ops[index]);
    } while (changed_);
  }

 private:
  void need(Operand operand) {
    if (operand.is_constant || ir_.is_vital[operand.index]) return;
    ir_.is_vital[operand.index] = true;
    changed_ = true;
  }

  void need_sources(const Op& op) {
    if (op.is_guarded) need(op.guard);
    const size_t count = op.moves_data ? op.sources.size() : op.deciding_sources;
    for (Operand source : op.sources | std::views::take(count)) need(source);
  }

  void need_block(uint32_t first) {
    for (std::vector<uint32_t> open{first}; !open.empty();) {
      const uint32_t block = open.back();
      open.pop_back();
      if (runs_vital_[block]) continue;
      runs_vital_[block] = true;
      for (uint32_t controller : ir_.program.blocks[block].controllers) {
        need_sources(ir_.last_op(ir_.blocks[controller]));
        open.push_back(controller);
      }
    }
  }

  void visit(const Op& op) {
    const auto is_vital = [&](Operand result) -> bool { return ir_.is_vital[result.index]; };
    if (!op.does_more_than_wait() && std::ranges::none_of(op.results, is_vital)) return;
    need_sources(op);
    need_block(op.block);
  }

  Ir& ir_;
  std::vector<bool> runs_vital_;
  bool changed_ = false;
};

}  // namespace

void find_vital(Ir& ir) { VitalSlice(ir).close(); }

}  // namespace warpglass::sim
