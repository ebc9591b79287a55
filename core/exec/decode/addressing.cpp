// A slice that starts from addresses alone. It is narrower than the one that decides what is computed, since
// a kernel is refused for what is in it.
#include <algorithm>
#include <ranges>
#include <set>

#include "core/exec/decode/draft.h"

namespace warpglass::exec {
namespace {

using trace::Operation;

class AddressSlice {
 public:
  explicit AddressSlice(Draft& draft) : draft_(draft), is_needed_(draft.register_count()) {}

  void close() {
    do {
      changed_ = false;
      for (uint32_t index : draft_.flow_order | std::views::reverse) visit(index);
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
    Op& op = draft_.program.ops[index];
    const bool gives_needed =
        std::ranges::any_of(op.results, [&](Operand result) -> bool { return is_needed_[result.index]; });
    if (gives_needed) {
      const auto [first, last] = draft_.selecting_branches.equal_range(index);
      for (auto branch = first; branch != last; ++branch) need_sources(draft_.program.ops[branch->second]);
    }
    if (op.kind == Op::Kind::access && !op.has_own_state) {
      visit_access(op, draft_.targets[index], gives_needed);
    } else if (gives_needed) {
      need_sources(op);
    }
  }

  // What passes through global memory is followed as the launches run.
  void visit_access(Op& op, Origins target, bool gives_needed) {
    if (gives_needed || draft_.has_own_addresses(target)) need(op.sources[0]);
    const bool is_shared = (target & origin::kShared) != 0;
    const bool is_local = (target & origin::kLocal) != 0;
    const uint32_t array = draft_.program.site_uses[op.access.site].shared_array.value_or(kAnyArray);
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

  Draft& draft_;
  std::vector<bool> is_needed_;
  std::set<uint32_t> shared_arrays_;  ///< By offset.
  bool needs_local_ = false;
  bool changed_ = false;
};

}  // namespace

void mark_address_sources(Draft& draft) {
  if ((draft.program.addressing & origin::kBuffers) != 0) AddressSlice(draft).close();
}

}  // namespace warpglass::exec
