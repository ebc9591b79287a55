#include <algorithm>
#include <ranges>
#include <utility>

#include "core/sim/decode/decoder.h"
#include "core/sim/decode/ir.h"

namespace warpglass::sim {
namespace {

bool tests_sign(const Ir& ir, const IrOp& op) {
  using enum Comparison::Outcome;
  if (op.affine != Affine::compare || !ptx::is_signed(op.type) || !op.sources[1].is_constant) return false;
  const Value bound = ir.program.constants[op.sources[1].index];
  const uint32_t outcomes = op.as<Comparison>().outcomes;
  const auto holds = [&](uint32_t outcome) { return (outcomes & outcome) != 0; };
  const int64_t number = sign_extend(bound.base, bits_of(op.type));
  return bound.is_uniform() && op.sources[0].bits == bits_of(op.type) &&
         ((number == 0 && holds(equal) == holds(greater)) || (number == -1 && holds(equal) == holds(less)));
}

}  // namespace

void mark_sign_tests(Ir& ir) {
  const auto may_qualify = [](const IrOp& op) {
    return op.affine == Affine::bit_or && op.sources.size() == 2 && op.results[0].bits >= 32;
  };
  if (std::ranges::none_of(ir.ops, may_qualify)) return;
  std::vector<bool> needs_all_bits(ir.register_count());
  for (const Function& function : ir.program.functions) {
    for (const uint32_t pinned : function.pinned) needs_all_bits[pinned] = true;
  }
  const auto gives_sign = [&](const IrOp& op) {
    return may_qualify(op) && !needs_all_bits[op.results[0].index];
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (const IrOp& op : ir.ops | std::views::reverse) {
      if (tests_sign(ir, op) || gives_sign(op)) continue;
      for (const Operand source : op.sources) {
        if (source.is_constant || needs_all_bits[source.index]) continue;
        needs_all_bits[source.index] = changed = true;
      }
    }
  }
  for (IrOp& op : ir.ops) op.affine = gives_sign(op) ? Affine::signs : op.affine;
}

}  // namespace warpglass::sim
