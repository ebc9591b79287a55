#include "core/address/flow.h"

#include <algorithm>

namespace warpglass::address {
namespace {

using Kind = ptx::Operand::Kind;

bool ends_block(const ptx::Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  return opcode == "bra" || opcode == "brx" || opcode == "ret" || opcode == "exit" || opcode == "trap";
}

std::vector<uint32_t> targets_of(const ptx::Instruction& instruction) {
  std::vector<uint32_t> targets;
  for (const ptx::Operand& operand : instruction.operands) {
    if (operand.kind == Kind::label) targets.push_back(operand.index);
    if (operand.kind != Kind::label_table) continue;
    for (const ptx::Operand& item : operand.items) targets.push_back(item.index);
  }
  return targets;
}

/// In the order of the text, between an empty entry and an empty end.
std::vector<Block> split_into_blocks(const std::vector<ptx::Instruction>& code) {
  std::vector<bool> starts(code.size() + 1);
  starts.front() = starts.back() = true;
  for (size_t i = 0; i < code.size(); ++i) {
    if (!ends_block(code[i])) continue;
    starts[i + 1] = true;
    for (uint32_t target : targets_of(code[i])) starts[target] = true;
  }
  std::vector<Block> blocks(1);
  std::vector<uint32_t> block_at(starts.size());
  for (uint32_t i = 0; i < starts.size(); ++i) {
    if (starts[i]) blocks.push_back({.begin = i});
    blocks.back().end = std::min<size_t>(i + 1, code.size());
    block_at[i] = blocks.size() - 1;
  }
  blocks[0].successors = {1};
  for (uint32_t i = 1; i + 1 < blocks.size(); ++i) {
    const ptx::Instruction& last = code[blocks[i].end - 1];
    if (ends_block(last)) {
      for (uint32_t target : targets_of(last)) blocks[i].successors.push_back(block_at[target]);
    }
    if (!ends_block(last) || last.guard) blocks[i].successors.push_back(i + 1);
  }
  return blocks;
}

std::vector<Block> in_dominator_order(std::vector<Block> unordered) {
  ptx::Graph graph, children(unordered.size());
  graph.reserve(unordered.size());
  for (const Block& block : unordered) graph.push_back(block.successors);
  const auto dominators = ptx::immediate_dominators(graph, 0);
  for (uint32_t node : ptx::reverse_postorder(graph, 0)) {
    if (node != 0) children[dominators[node]].push_back(node);
  }
  std::vector<Block> blocks;
  std::vector<uint32_t> new_index(unordered.size()), work{0};
  while (!work.empty()) {
    const uint32_t node = work.back();
    work.pop_back();
    new_index[node] = unordered[node].last_dominated = blocks.size();
    if (node != 0) unordered[node].dominator = new_index[dominators[node]];
    blocks.push_back(std::move(unordered[node]));
    work.insert(work.end(), children[node].rbegin(), children[node].rend());
  }
  for (uint32_t i = 0; i < blocks.size(); ++i) {
    for (uint32_t& next : blocks[i].successors) {
      next = new_index[next];
      auto& before = blocks[next].predecessors;
      if (before.empty() || before.back() != i) before.push_back(i);
    }
  }
  for (size_t i = blocks.size() - 1; i > 0; --i) {
    uint32_t& last = blocks[blocks[i].dominator].last_dominated;
    last = std::max(last, blocks[i].last_dominated);
  }
  return blocks;
}

/// Claims the blocks that reach the header's back edges. Loops inside it have been found already.
void add_loop(Flow& flow, uint32_t header) {
  std::vector<uint32_t> work = flow.blocks[header].predecessors;
  std::erase_if(work, [&](uint32_t before) { return !flow.dominates(header, before); });
  if (work.empty()) return;
  const uint32_t loop = flow.loops.size();
  flow.loops.push_back({.header = header});
  flow.blocks[header].loop = loop;
  while (!work.empty()) {
    uint32_t block = work.back(), inner = flow.blocks[block].loop;
    work.pop_back();
    if (inner == kNone) {
      flow.blocks[block].loop = loop;
    } else {
      while (flow.loops[inner].parent != kNone) inner = flow.loops[inner].parent;
      if (inner == loop) continue;
      flow.loops[inner].parent = loop;
      flow.loops[loop].height = std::max(flow.loops[loop].height, flow.loops[inner].height + 1);
      block = flow.loops[inner].header;
    }
    work.insert(work.end(), flow.blocks[block].predecessors.begin(), flow.blocks[block].predecessors.end());
  }
}

}  // namespace

Flow::Flow(const ptx::Function& function)
    : blocks(in_dominator_order(split_into_blocks(function.instructions))) {
  for (size_t header = blocks.size(); header-- > 0;) add_loop(*this, header);
}

bool Flow::contains(uint32_t loop, uint32_t block) const {
  uint32_t around = blocks[block].loop;
  while (around < loop) around = loops[around].parent;  // a loop's parent comes after it
  return around == loop;
}

bool Flow::is_header(uint32_t block) const {
  return blocks[block].loop != kNone && loops[blocks[block].loop].header == block;
}

}  // namespace warpglass::address
