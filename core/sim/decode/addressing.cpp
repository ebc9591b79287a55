// A slice that starts from addresses alone. It is narrower than the one that decides what is computed, since
// a kernel is refused for what is in it.
#include <algorithm>
#include <ranges>
#include <set>

#include "core/sim/decode/ir.h"

namespace warpglass::sim {
namespace {

using events::Operation;

class AddressSlice {
 public:
  explicit AddressSlice(Ir& ir) : ir_(ir), is_needed_(ir.register_count()) {}

  void close() {
    do {
      changed_ = false;
      for (uint32_t index : ir_.flow_order | std::views::reverse) visit(index);
    } while (changed_);
  }

 private:
  static constexpr uint32_t kAnyArray = ~uint32_t{0};

  void need(Operand operand) {
    if (operand.is_constant || is_needed_[operand.index]) return;
    is_needed_[operand.index] = true;
    changed_ = true;
  }

  void need_sources(const Op& op) {
    if (op.is_guarded) need(op.guard);
    for (Operand source : op.sources) need(source);
  }

  void visit(uint32_t index) {
    Op& op = ir_.program.ops[index];
    const bool gives_needed =
        std::ranges::any_of(op.results, [&](Operand result) -> bool { return is_needed_[result.index]; });
    if (gives_needed) {
      const auto [first, last] = ir_.selecting_branches.equal_range(index);
      for (auto branch = first; branch != last; ++branch) need_sources(ir_.program.ops[branch->second]);
    }
    if (op.kind == Op::Kind::access && !op.has_own_state) {
      visit_access(op, ir_.targets[index], gives_needed);
    } else if (gives_needed) {
      need_sources(op);
    }
  }

  // What passes through global memory is followed as the launches run.
  void visit_access(Op& op, BufferSet target, bool gives_needed) {
    if (gives_needed || ir_.has_own_addresses(target)) need(op.sources[0]);
    const bool is_shared = (target & origin::kShared) != 0;
    const bool is_local = (target & origin::kLocal) != 0;
    const uint32_t array =
        ir_.program.instruction_uses[op.access.instruction].shared_array.value_or(kAnyArray);
    if (gives_needed) {
      op.access.gives_address = true;
      if (is_shared) changed_ |= shared_arrays_.insert(array).second;
      if (is_local) changed_ |= !std::exchange(needs_local_, true);
    }
    if (op.access.operation == Operation::load) return;
    const bool is_needed_array = array == kAnyArray
                                     ? !shared_arrays_.empty()
                                     : shared_arrays_.contains(array) || shared_arrays_.contains(kAnyArray);
    if ((is_shared && is_needed_array) || (is_local && needs_local_)) {
      for (Operand source : op.sources) need(source);
    }
  }

  Ir& ir_;
  std::vector<bool> is_needed_;
  std::set<uint32_t> shared_arrays_;  ///< By offset.
  bool needs_local_ = false;
  bool changed_ = false;
};

}  // namespace

void mark_address_sources(Ir& ir) {
  if ((ir.program.addressing & origin::kBuffers) != 0) AddressSlice(ir).close();
}

}  // namespace warpglass::sim
