#include <algorithm>
#include <optional>
#include <set>

#include "core/ptx/control_flow.h"
#include "core/sim/decode/ir.h"

// nvcc zeroes an accumulator and then copies it to start a loop counter. The later passes are
// flow-insensitive, so without this one they would make the counter depend on the sum.
namespace warpglass::sim {
namespace {

class ConstantCopies {
 public:
  explicit ConstantCopies(Ir& ir) : ir_(ir), ops_(ir.ops), writers_(ir.register_count()) {
    for (uint32_t index = 0; index < ops_.size(); ++index) {
      for (Operand result : ops_[index].results) {
        if (!result.in_callee) writers_[result.index].push_back(index);
      }
    }
    ptx::Graph successors;
    for (const Ir::Block& block : ir.blocks) successors.push_back(block.successors);
    predecessors_ = ptx::reversed(successors);
  }

  void forward() {
    for (uint32_t index = 0; index < ops_.size(); ++index) {
      if (ops_[index].carries != Carries::copy) continue;
      Operand& source = ops_[index].sources[0];
      if (source.is_constant || source.in_callee || writers_[source.index].size() < 2) continue;
      source = constant_before(index, writers_[source.index]).value_or(source);
    }
  }

 private:
  /// The constant that the last of `writers` copies on every path to the op, if there is one.
  std::optional<Operand> constant_before(uint32_t op, const std::vector<uint32_t>& writers) const {
    constexpr size_t kMaxBlocks = 256;
    std::optional<Operand> found;
    std::set<uint32_t> seen;
    for (std::vector<uint32_t> open{op}; !open.empty();) {
      const uint32_t last = open.back();
      const uint32_t block = ops_[last].block;
      open.pop_back();
      const auto after = std::ranges::lower_bound(writers, last);
      if (after != writers.begin() && ops_[after[-1]].block == block) {
        const IrOp& writer = ops_[after[-1]];
        if (writer.carries != Carries::copy || writer.is_guarded) return std::nullopt;
        if (!writer.sources[0].is_constant || (found && found->index != writer.sources[0].index))
          return std::nullopt;
        found = writer.sources[0];
        continue;
      }
      if (starts_function(block) || seen.size() > kMaxBlocks) return std::nullopt;
      for (uint32_t before : predecessors_[block]) {
        if (seen.insert(before).second) open.push_back(ir_.blocks[before].end_op - 1);
      }
    }
    return found;
  }

  bool starts_function(uint32_t block) const {
    return std::ranges::binary_search(ir_.program.functions, ir_.blocks[block].first_op, {},
                                      &Function::first_op);
  }

  const Ir& ir_;
  std::vector<IrOp>& ops_;
  std::vector<std::vector<uint32_t>> writers_;
  ptx::Graph predecessors_;
};

}  // namespace

void forward_constants(Ir& ir) { ConstantCopies(ir).forward(); }

}  // namespace warpglass::sim
