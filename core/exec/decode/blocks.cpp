#include <algorithm>

#include "core/exec/decode/draft.h"
#include "core/exec/decode/function_graph.h"
#include "core/exec/instructions/flow.h"

namespace warpglass::exec {
namespace {

void split_into_blocks(Draft& draft) {
  auto& ops = draft.program.ops;
  for (uint32_t index = 0; index < ops.size(); ++index) {
    if (ops[index].kind == Op::Kind::label) {
      draft.blocks.push_back({.first_op = index});
      draft.program.blocks.emplace_back();
    }
    ops[index].block = draft.blocks.size() - 1;
    draft.blocks.back().end_op = index + 1;
    auto& counts = draft.program.blocks.back().instructions;
    if (ops[index].instructions == 0) continue;
    if (counts.empty() || counts.back().first != ops[index].place) counts.emplace_back(ops[index].place, 0);
    counts.back().second += ops[index].instructions;
  }
  for (uint32_t index = 0; index < draft.blocks.size(); ++index) {
    Draft::Block& block = draft.blocks[index];
    const Op& last = draft.last_op(block);
    for (uint32_t target : last.targets) block.successors.push_back(ops[target].block);
    if (last.is_guarded || last.run == run_end_of_block) block.successors.push_back(index + 1);
    if (last.is_guarded || block.successors.size() > 1) draft.program.blocks[index].branch_place = last.place;
  }
}

void find_controllers(Draft& draft, const Function& function) {
  FunctionGraph graph(draft, function);
  const uint32_t end = graph.end();
  ptx::Graph edges = graph.edges();
  for (uint32_t node = 0; node < end; ++node) {
    if (const Op& last = graph.last_op(node); last.kind == Op::Kind::leave && last.is_guarded)
      edges[node].push_back(end);
  }
  const auto after = post_dominators(edges, end);
  for (uint32_t node = 0; node < end; ++node) {
    if (after[node] != end) graph.block(node).post_dominator = graph.first() + after[node];
    if (draft.program.blocks[graph.first() + node].branch_place == kNoOp) continue;
    for (uint32_t controlled : edges[node]) {
      for (; controlled != after[node] && controlled != end; controlled = after[controlled])
        draft.program.blocks[graph.first() + controlled].controllers.push_back(graph.first() + node);
    }
  }
}

void add_to_flow_order(Draft& draft, uint32_t function, std::vector<bool>& is_added) {
  if (is_added[function]) return;
  is_added[function] = true;
  const Program& program = draft.program;
  for (uint32_t index = program.functions[function].first_op; index < program.functions[function].end_op;
       ++index) {
    draft.flow_order.push_back(index);
    if (program.ops[index].kind != Op::Kind::call) continue;
    for (uint32_t callee : program.ops[index].targets) {
      if (program.functions[callee].first_caller == function) add_to_flow_order(draft, callee, is_added);
    }
  }
}

}  // namespace

void find_blocks(Draft& draft) {
  split_into_blocks(draft);
  std::vector<bool> is_added(draft.program.functions.size());
  add_to_flow_order(draft, 0, is_added);
  for (const Function& function : draft.program.functions) find_controllers(draft, function);
}

}  // namespace warpglass::exec
