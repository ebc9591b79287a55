#include <algorithm>
#include <array>

#include "core/sim/decode/decoder.h"
#include "core/sim/decode/ptxas/estimate.h"
#include "core/sim/instructions/flow.h"
#include "core/sim/instructions/load_store.h"

namespace warpglass::sim {
namespace {

using Kind = ptx::Operand::Kind;

// The families that ask for an opcode alone come before those that also look at its type.
constexpr std::array kFamilies{decode_load_store, decode_move,     decode_flow,           decode_comparison,
                               decode_conversion, decode_call,     decode_atomic,         decode_collective,
                               decode_barrier,    decode_mbarrier, decode_async_copy,     decode_matrix,
                               decode_bits,       decode_floating, decode_packed_integer, decode_scalar_video,
                               decode_integer};

std::vector<bool> find_branch_targets(const ptx::Function& function) {
  std::vector<bool> is_target(function.instructions.size() + 1);
  for (const ptx::Instruction& instruction : function.instructions) {
    for (const ptx::Operand& operand : instruction.operands) {
      if (operand.kind == Kind::label) is_target[operand.index] = true;
      if (operand.kind != Kind::label_table) continue;
      for (const ptx::Operand& label : operand.items) is_target[label.index] = true;
    }
  }
  return is_target;
}

/// A device function's parameter moves to local memory if its address is taken.
void spill_addressed_parameters(Emitter& out) {
  const ptx::Function& function = *out.current->function;
  for (uint32_t parameter : function.parameters) {
    const auto takes_address = [&](const ptx::Instruction& instruction) {
      return std::ranges::any_of(instruction.operands, [&](const ptx::Operand& operand) {
        return operand.kind == Kind::variable && operand.index == parameter;
      });
    };
    const auto taker = std::ranges::find_if(function.instructions, takes_address);
    if (taker == function.instructions.end()) continue;
    out.begin_instruction(taker - function.instructions.begin());  // the stores are charged to it
    const ptx::Instruction unguarded{.opcode = "mov"};
    Decoder in(out, unguarded);
    const Operand start = in.source({.kind = Kind::variable, .index = parameter}, Type::u64);
    const ptx::Variable& declared = function.variables[parameter];
    const auto width = static_cast<uint8_t>(std::min(declared.alignment, 8U));
    for (uint64_t offset = 0; offset < declared.bytes; offset += width) {
      const Operand part =
          emit_shift_down(out, out.words_of(*out.current, parameter)[offset / 8], offset % 8 * 8);
      emit_store(out, {.offset = static_cast<int64_t>(offset), .space = ptx::Space::local, .width = width},
                 start, {part});
    }
    events::MachineCost stores;
    stores[Pipe::load_store] = static_cast<double>(declared.bytes) / width;
    out.end_instruction(stores);
  }
}

std::string why_unsupported(const ptx::Instruction& instruction) {
  const auto is_one_of = [&](Decoder::Names names) {
    return std::ranges::count(names, instruction.opcode) != 0;
  };
  if (is_one_of({"tex", "tld4", "txq", "suld", "sust", "sured", "suq"}))
    return "textures and surfaces are not supported";
  if (instruction.has("bulk") || is_one_of({"tensormap"}))
    return "bulk and tensor-map copies are not supported";
  if (is_one_of({"mapa", "getctarank"})) return "thread block clusters are not supported";
  return "it is not supported";
}

/// Returns the pipe that executes it.
Pipe lower_instruction(Emitter& out, const ptx::Instruction& instruction) {
  Decoder in(out, instruction);
  for (const auto decode_family : kFamilies) {
    if (const std::optional<Pipe> pipe = decode_family(in)) {
      in.end();
      return *pipe;
    }
  }
  in.refuse(why_unsupported(instruction));
}

void lower_function(Emitter& out, Instance& instance) {
  const ptx::Function& function = *instance.function;
  if (function.instructions.empty() && function.is_kernel) out.refuse("it has no instructions");
  out.current = &instance;
  out.ir.program.functions[instance.number].first_op = out.ir.ops.size();
  const std::vector<bool> is_target = find_branch_targets(function);
  const CostEstimate estimate(function, out.capability);
  out.start_block();
  for (uint32_t index = 0; index < function.instructions.size(); ++index) {
    if (index == 0 && !function.is_kernel) spill_addressed_parameters(out);
    if (is_target[index]) out.place_label(instance.first_label + index);
    out.begin_instruction(index);
    out.end_instruction(estimate.of(index, lower_instruction(out, function.instructions[index])));
  }
  out.place_label(instance.first_label + function.instructions.size());
  out.emit(Op::Kind::leave, function.is_kernel ? run_exit : run_return, {}, {});
  out.ir.program.functions[instance.number].end_op = out.ir.ops.size();
}

}  // namespace

Ir lower(const ptx::Module& module, const launch::Workload& workload, const launch::BoundLaunch& launch) {
  Emitter out(module, workload, launch);
  // NOLINTNEXTLINE(modernize-loop-convert): each call adds an instance
  for (size_t next = 0; next < out.instances.size(); ++next) lower_function(out, out.instances[next]);
  return out.finish();
}

}  // namespace warpglass::sim
