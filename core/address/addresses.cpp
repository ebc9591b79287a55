#include "core/address/addresses.h"

#include <algorithm>
#include <map>
#include <memory>

#include "core/address/body.h"
#include "core/address/memory_operands.h"
#include "core/address/print.h"
#include "core/address/strides.h"
#include "core/address/tracer.h"
#include "core/address/unrolling.h"

namespace warpglass::address {
namespace {

using Kind = ptx::Operand::Kind;

struct OperandInBlock {
  MemoryOperand accessed;
  uint32_t block = 0;
  uint32_t instruction = 0;
};

std::vector<OperandInBlock> reachable_instructions(const Body& body) {
  std::vector<OperandInBlock> operands;
  for (uint32_t block = 0; block < body.flow.blocks.size(); ++block) {
    for (uint32_t i = body.flow.blocks[block].begin; i < body.flow.blocks[block].end; ++i) {
      for (const MemoryOperand& accessed : memory_operands_of(body.function.instructions[i]))
        operands.push_back({accessed, block, i});
    }
  }
  // Sorted by operation too, so that a copy's load stays before its store.
  std::ranges::sort(operands, {}, [](const OperandInBlock& each) {
    return std::pair(each.instruction, each.accessed.operation);
  });
  return operands;
}

void describe_body(const Body& body, std::vector<Access>& accesses) {
  const std::vector<OperandInBlock> operands = reachable_instructions(body);
  std::vector<ValueId> wanted;
  for (const OperandInBlock& each : operands) {
    const ptx::Operand& base = each.accessed.address->items[0];
    if (base.kind == Kind::reg) wanted.push_back(body.values.read(each.instruction, base.index));
  }
  const auto algebra = std::make_shared<Algebra>();
  Symbols symbols(body, *algebra);
  Tracer tracer(body, *algebra, symbols, std::move(wanted));

  std::vector<LoopAddress> addresses;
  addresses.reserve(operands.size());
  for (const OperandInBlock& each : operands) {
    auto address = tracer.operand(each.block, each.instruction, *each.accessed.address);
    if (!address) address = algebra->add({.detail = -1, .name = "?", .facts = {.variation = kByAnyIndex}});
    addresses.push_back({body.flow.blocks[each.block].loop,
                         body.function.instructions[each.instruction].location.line, std::move(*address)});
  }
  undo_unrolling(body, *algebra, symbols, addresses);

  for (size_t i = 0; i < operands.size(); ++i) {
    const MemoryOperand& accessed = operands[i].accessed;
    const Polynomial& address = addresses[i].address;
    const ptx::Space space = tracer.space_of(address, accessed.space);
    if (space == ptx::Space::constant || space == ptx::Space::param) continue;
    Access& access =
        accesses.emplace_back(Access{.function = body.signature.function,
                                     .instruction = operands[i].instruction,
                                     .space = space,
                                     .operation = std::string(accessed.operation),
                                     .width = accessed.width,
                                     .expression = print_address(*algebra, address, accessed.width),
                                     .formula = {algebra, address}});
    classify(body, *algebra, symbols, addresses[i].loop, access);
    if (accessed.is_tile) {
      access.lane_stride.clear();
      access.pattern = "strided";
    }
  }
}

const ptx::Operand* callee_of(const ptx::Instruction& instruction) {
  if (instruction.opcode != "call") return nullptr;
  const auto found = std::ranges::find_if(
      instruction.operands, [](const ptx::Operand& operand) { return operand.kind != Kind::list; });
  return found != instruction.operands.end() ? &*found : nullptr;
}

std::vector<uint32_t> addressed_functions(const ptx::Module& module) {
  std::vector<uint32_t> found;
  for (const ptx::Variable& variable : module.variables) {
    for (const ptx::Relocation& relocation : variable.relocations) {
      if (relocation.target.kind == Kind::function) found.push_back(relocation.target.index);
    }
  }
  for (const ptx::Function& function : module.functions) {
    for (const ptx::Instruction& instruction : function.instructions) {
      if (callee_of(instruction) == nullptr && instruction.operands.size() == 2 &&
          instruction.operands[1].kind == Kind::function)
        found.push_back(instruction.operands[1].index);
    }
  }
  std::erase_if(found, [&](uint32_t function) { return module.functions[function].is_kernel; });
  return found;
}

/// Has one node more than the module has functions: it stands for a call through a pointer, and leads to
/// every function whose address is taken. Only what the kernel reaches has edges, since a module may have
/// thousands of kernels.
ptx::Graph call_graph(const ptx::Module& module, uint32_t kernel) {
  const uint32_t pointer = module.functions.size();
  ptx::Graph graph(pointer + 1);
  std::vector<bool> is_done(graph.size());
  for (std::vector<uint32_t> open{kernel}; !open.empty();) {
    const uint32_t caller = open.back();
    open.pop_back();
    if (is_done[caller]) continue;
    is_done[caller] = true;
    if (caller == pointer) {
      graph[pointer] = addressed_functions(module);
    } else {
      for (const ptx::Instruction& instruction : module.functions[caller].instructions) {
        if (const ptx::Operand* callee = callee_of(instruction))
          graph[caller].push_back(callee->kind == Kind::function ? callee->index : pointer);
      }
    }
    open.insert(open.end(), graph[caller].begin(), graph[caller].end());
  }
  return graph;
}

using Arguments = std::map<uint32_t, std::vector<Variation>>;  ///< By function.

void note_calls(const Body& body, Arguments& arguments) {
  for (uint32_t i = 0; i < body.function.instructions.size(); ++i) {
    const ptx::Operand* callee = callee_of(body.function.instructions[i]);
    if (callee == nullptr || callee->kind != Kind::function) continue;
    const std::vector<Variation> passed = body.arguments_of(i);
    std::vector<Variation>& joined = arguments[callee->index];
    joined.resize(std::max(joined.size(), passed.size()));
    for (size_t number = 0; number < passed.size(); ++number) joined[number] |= passed[number];
  }
}

}  // namespace

std::vector<Access> describe_accesses(const ptx::Module& module, const ptx::Signature& kernel,
                                      const std::optional<Dim3>& block) {
  const ptx::Graph calls = call_graph(module, kernel.function);
  const uint32_t pointer = module.functions.size();
  const std::vector<uint32_t> order = ptx::reverse_postorder(calls, kernel.function);
  // Callers come first, so their arguments are known; not so for a recursive call or one through a pointer.
  std::vector<bool> seen(calls.size()), has_unseen_caller(calls.size());
  for (uint32_t caller : order) {
    seen[caller] = true;
    for (uint32_t callee : calls[caller]) {
      if (seen[callee] || caller == pointer) has_unseen_caller[callee] = true;
    }
  }
  const std::optional<Dim3> block_size = block ? block : module.functions[kernel.function].required_block;
  std::vector<Access> accesses;
  Arguments arguments;
  for (uint32_t function : order) {
    if (function == pointer || module.functions[function].instructions.empty()) continue;
    const ptx::Signature signature =
        function == kernel.function ? kernel : ptx::signature_of(module, function);
    std::vector<Variation> passed =
        has_unseen_caller[function] ? std::vector<Variation>() : arguments[function];
    passed.resize(signature.parameters.size(), function == kernel.function ? 0 : kByAnyIndex);
    const Body body(module, signature, std::move(passed), block_size);
    describe_body(body, accesses);
    note_calls(body, arguments);
  }
  return accesses;
}

}  // namespace warpglass::address
