#include <algorithm>
#include <ranges>

#include "core/exec/decode/draft.h"

namespace warpglass::exec {
namespace {

/// For each register, the first branch that it decides through arithmetic alone, as a place in `flow_order`.
std::vector<uint32_t> first_branches(const Draft& draft) {
  std::vector<uint32_t> first(draft.register_count(), kNoOp);
  for (bool changed = true; std::exchange(changed, false);) {
    for (auto turn = static_cast<uint32_t>(draft.flow_order.size()); turn-- > 0;) {
      const Op& op = draft.program.ops[draft.flow_order[turn]];
      uint32_t branch = op.ends_block() ? turn : kNoOp;
      if (op.kind == Op::Kind::compute) {
        for (Operand result : op.results) branch = std::min(branch, first[result.index]);
      }
      const auto pass_to = [&](Operand source) {
        if (source.is_constant || first[source.index] <= branch) return;
        first[source.index] = branch;
        changed = true;
      };
      if (op.is_guarded) pass_to(op.guard);
      std::ranges::for_each(op.sources, pass_to);
    }
  }
  return first;
}

std::vector<bool> registers_read(const Draft& draft) {
  std::vector<bool> is_read(draft.register_count());
  for (const Op& op : draft.program.ops) {
    for (Operand source : op.sources) {
      if (!source.is_constant) is_read[source.index] = true;
    }
  }
  return is_read;
}

}  // namespace

void describe_sites(Draft& draft) {
  Program& program = draft.program;
  const std::vector<uint32_t> first = first_branches(draft);
  const std::vector<bool> is_read = registers_read(draft);
  for (size_t index = 0; index < program.ops.size(); ++index) {
    const Op& op = program.ops[index];
    if (op.kind != Op::Kind::access) continue;
    trace::Site& site = program.sites[op.access.site];
    SiteUse& use = program.site_uses[op.access.site];
    use.reaches |= draft.targets[index];
    site.element_bytes = op.access.width;
    if (site.form != trace::Form::plain || site.operation > trace::Operation::store) continue;

    const bool is_load = site.operation == trace::Operation::load;
    site.element_bytes /= std::max<size_t>(1, is_load ? op.results.size() : op.sources.size() - 1);
    for (uint32_t element = 0; element < op.results.size(); ++element) {
      const uint32_t reg = op.results[element].index;
      if (op.results.size() > 1 && !is_read[reg])
        site.unread_bytes |= ((1U << site.element_bytes) - 1) << element * site.element_bytes;
      if (first[reg] >= use.first_branch) continue;
      use.first_branch = first[reg];
      use.branch_place = program.ops[draft.flow_order[first[reg]]].place;
      use.deciding_element = element;
    }
  }
}

}  // namespace warpglass::exec
