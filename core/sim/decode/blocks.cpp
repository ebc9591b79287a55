#include <algorithm>

#include "core/sim/decode/function_graph.h"
#include "core/sim/decode/ir.h"
#include "core/sim/instructions/flow.h"

namespace warpglass::sim {
namespace {

void split_into_blocks(Ir& ir) {
  auto& ops = ir.ops;
  for (uint32_t index = 0; index < ops.size(); ++index) {
    if (ops[index].kind == Op::Kind::label) {
      ir.blocks.push_back({.first_op = index});
      ir.program.blocks.emplace_back();
    }
    ops[index].block = ir.blocks.size() - 1;
    ir.blocks.back().end_op = index + 1;
    auto& runs = ir.program.blocks.back().runs;
    if (ops[index].instructions == 0 && ops[index].cost == events::MachineCost{}) continue;
    if (runs.empty() || runs.back().location != ops[index].location) runs.push_back({ops[index].location});
    runs.back().instructions += ops[index].instructions;
    runs.back().cost.add(ops[index].cost);
  }
  for (uint32_t index = 0; index < ir.blocks.size(); ++index) {
    Ir::Block& block = ir.blocks[index];
    const IrOp& last = ir.last_op(block);
    for (uint32_t target : last.targets) block.successors.push_back(ops[target].block);
    if (last.is_guarded || last.run == run_end_of_block) block.successors.push_back(index + 1);
    if (last.is_guarded || block.successors.size() > 1)
      ir.program.blocks[index].branch_location = last.location;
  }
}

void find_controllers(Ir& ir, const Function& function) {
  FunctionGraph graph(ir, function);
  const uint32_t end = graph.end();
  ptx::Graph edges = graph.edges();
  for (uint32_t node = 0; node < end; ++node) {
    if (const IrOp& last = graph.last_op(node); last.kind == Op::Kind::leave && last.is_guarded)
      edges[node].push_back(end);
  }
  const auto after = post_dominators(edges, end);
  for (uint32_t node = 0; node < end; ++node) {
    if (after[node] != end) graph.block(node).post_dominator = graph.first() + after[node];
    if (ir.program.blocks[graph.first() + node].branch_location == kNoOp) continue;
    for (uint32_t controlled : edges[node]) {
      for (; controlled != after[node] && controlled != end; controlled = after[controlled])
        ir.program.blocks[graph.first() + controlled].controllers.push_back(graph.first() + node);
    }
  }
}

void add_to_flow_order(Ir& ir, uint32_t function, std::vector<bool>& is_added) {
  if (is_added[function]) return;
  is_added[function] = true;
  const Program& program = ir.program;
  for (uint32_t index = program.functions[function].first_op; index < program.functions[function].end_op;
       ++index) {
    ir.flow_order.push_back(index);
    if (ir.ops[index].kind != Op::Kind::call) continue;
    for (uint32_t callee : ir.ops[index].targets) {
      if (program.functions[callee].first_caller == function) add_to_flow_order(ir, callee, is_added);
    }
  }
}

}  // namespace

void find_blocks(Ir& ir) {
  split_into_blocks(ir);
  std::vector<bool> is_added(ir.program.functions.size());
  add_to_flow_order(ir, 0, is_added);
  for (const Function& function : ir.program.functions) find_controllers(ir, function);
}

}  // namespace warpglass::sim
