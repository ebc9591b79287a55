#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/sim/instructions/arithmetic.h"
#include "core/sim/instructions/flow.h"
#include "core/sim/instructions/runtime.h"
#include "core/sim/machine/divergence.h"

// A callee's frame lies just above its caller's, and starts with its results and parameters. The caller moves
// them in and out with ordinary ops, so the passes need no special case for calls.
namespace warpglass::sim {
namespace {

using Kind = ptx::Operand::Kind;

constexpr uint64_t kMaxCallDepth = 1024;  ///< Unless the program asks for a larger stack.
constexpr uint64_t kMinFrameBytes = 8;    ///< A return address.

void push_frame(Context& context, const Op& op, Group& group, uint32_t callee) {
  const Program& program = context.grid.program;
  const Frame caller = group.frame();
  const Frame frame{op.next(), callee, caller.first_slot + program.functions[caller.function].slots,
                    caller.first_local_byte + program.functions[caller.function].local_bytes};
  const Function& function = program.functions[callee];
  const uint64_t deepest = std::max(kMaxCallDepth, context.grid.launch.stack_bytes / kMinFrameBytes);
  if (group.calls.size() == deepest || frame.first_local_byte + function.local_bytes > program.stack_bytes) {
    throw KernelFault{Fault::Kind::stack_overflow, &op, static_cast<uint32_t>(std::countr_zero(group.mask)),
                      fmt::format("overflows its stack, {} calls deep", group.calls.size())};
  }
  Warp& warp = *context.warp;
  const size_t slots = frame.first_slot + function.slots + program.max_pinned;
  if (slots > warp.registers.size()) warp.registers.resize(slots);
  if (!warp.lanes.empty() && slots > warp.lanes.size()) warp.lanes.resize(slots);
  group.calls.push_back(frame);
  group.pc = context.op_at(function.first_op);
}

const Op* run_call(Context& context, const Op& op) {
  push_frame(context, op, context.group(), op.targets[0]);
  return context.enter(*context.warp);
}

const Op* run_indirect_call(Context& context, const Op& op) {
  const auto& functions = context.grid.program.functions;
  const auto entry_of = [&](uint32_t callee) { return context.op_at(functions[callee].first_op); };
  const auto address_of = [&](uint32_t callee) {
    return launch::function_address(functions[callee].ptx_function);
  };
  const size_t first_group = context.warp->groups.size() - 1;
  scatter(context, op, [&](uint32_t lane) {
    const uint64_t address = context.lane(op.sources[0], lane);
    const auto callee = std::ranges::find(op.targets, address, address_of);
    if (callee != op.targets.end()) return entry_of(*callee);
    throw KernelFault{Fault::Kind::invalid_operand, &op, lane,
                      fmt::format("calls address {:#x}, where there is no function of that type", address)};
  });
  for (Group& group : std::span(context.warp->groups).subspan(first_group)) {
    push_frame(context, op, group, *std::ranges::find(op.targets, group.pc, entry_of));
  }
  return context.enter(*context.warp);
}

/// The registers that hold one argument or result on the caller's side.
std::vector<Operand> words_of(Decoder& in, const ptx::Operand& given, Type type, bool is_result) {
  if (given.kind == Kind::variable &&
      in.out.current->function->variables[given.index].space == ptx::Space::param) {
    return in.out.words_of(*in.out.current, given.index);
  }
  std::vector<Operand> words;
  for (const ptx::Operand& element : given.kind == Kind::vector ? given.items : std::vector{given})
    words.push_back(is_result ? in.result(element, type) : in.source(element, type));
  return words;
}

/// A vector has a register for each element, and a .param variable one for each 8 bytes.
void move_regrouped(Emitter& out, std::span<const Operand> to, std::span<const Operand> from,
                    uint64_t bytes) {
  const auto bits = static_cast<uint8_t>(8 * bytes / std::max<size_t>({to.size(), from.size(), 1}));
  for (size_t index = 0; index < to.size() && !from.empty(); ++index) {
    if (to.size() == from.size()) {
      emit_move(out, to[index], from[index]);
    } else if (to.size() < from.size()) {
      emit_pack(out, to[index], from.subspan(index * from.size() / to.size(), from.size() / to.size()), bits);
    } else {
      const size_t per_word = to.size() / from.size();
      emit_move(out, to[index], emit_shift_down(out, from[index / per_word], index % per_word * bits));
    }
  }
}

class Call {
 public:
  explicit Call(Decoder& in) : in_(in), out_(in.out) {
    size_t next = 0;
    if (in.operand(next).kind == Kind::list) results_ = in.operand(next++).items;
    target_ = &in.operand(next++);
    if (next < in.operand_count() && in.operand(next).kind == Kind::list) arguments_ = in.operand(next).items;
    if (target_->kind != Kind::function) in.ignore_further_operands();  // the prototype
  }

  void emit() {
    if (target_->kind != Kind::function) return emit_indirect();
    const ptx::Function& function = out_.module.functions[target_->index];
    if (!function.has_body) return emit_external(function);
    if (!fits(function))
      in_.refuse(fmt::format("its arguments do not fit '{}'", ptx::short_name(function.name)));
    Instance& callee = out_.instance_for(target_->index, false);
    pass(callee, false);
    emit_call(run_call, {}).targets = {callee.number};
    pass(callee, true);
  }

 private:
  bool fits(const ptx::Function& function) const {
    const auto same_size = [&](const ptx::Operand& given, uint32_t declared) {
      if (given.kind == Kind::vector)
        return given.items.size() * ptx::bytes_of(function.variables[declared].type) ==
               function.variables[declared].bytes;
      if (given.kind != Kind::variable) return function.variables[declared].bytes <= 8;
      return out_.current->function->variables[given.index].bytes == function.variables[declared].bytes;
    };
    return !function.is_kernel && std::ranges::equal(arguments_, function.parameters, same_size) &&
           std::ranges::equal(results_, function.results, same_size);
  }

  void pass(Instance& callee, bool are_results) {
    const auto& declared = are_results ? callee.function->results : callee.function->parameters;
    for (size_t i = 0; i < declared.size(); ++i) {
      const Type type = callee.function->variables[declared[i]].type;
      const auto own = words_of(in_, (are_results ? results_ : arguments_)[i], type, are_results);
      std::vector<Operand> theirs = out_.words_of(callee, declared[i]);
      for (Operand& word : theirs) word.in_callee = true;
      move_regrouped(out_, are_results ? own : theirs, are_results ? theirs : own,
                     callee.function->variables[declared[i]].bytes);
    }
  }

  IrOp& emit_call(Handler run, std::vector<Operand> sources) {
    IrOp& op = out_.emit(Op::Kind::call, run, {}, std::move(sources));
    op.is_scheduling_fence = true;
    return op;
  }

  std::set<uint32_t> functions_with_addresses_taken() const {
    std::set<uint32_t> taken;
    for (const ptx::Variable& variable : out_.module.variables) {
      for (const ptx::Relocation& relocation : variable.relocations) {
        if (relocation.target.kind == Kind::function) taken.insert(relocation.target.index);
      }
    }
    for (const ptx::Function& function : out_.module.functions) {
      for (const ptx::Instruction& instruction : function.instructions) {
        for (const ptx::Operand& operand : instruction.operands) {
          if (operand.kind == Kind::function && instruction.opcode != "call") taken.insert(operand.index);
        }
      }
    }
    return taken;
  }

  /// Every candidate has the same sizes, so all of them find their arguments in the same slots.
  void emit_indirect() {
    std::vector<uint32_t> callees;
    for (uint32_t index : functions_with_addresses_taken()) {
      const ptx::Function& function = out_.module.functions[index];
      if (function.has_body && fits(function)) callees.push_back(out_.instance_for(index, true).number);
    }
    const Operand address = in_.source(*target_, Type::u64);
    for (uint32_t callee : callees) pass(out_.instances[callee], false);
    const uint32_t returned = out_.new_label();
    IrOp& op = emit_call(run_indirect_call, {address});
    op.targets = callees;
    op.join = returned;
    out_.place_label(returned);
    for (uint32_t callee : callees) pass(out_.instances[callee], true);
  }

  void emit_external(const ptx::Function& function) {
    std::vector<Operand> arguments;
    for (const ptx::Operand& given : arguments_) {
      for (Operand word : words_of(in_, given, Type::b64, false)) arguments.push_back(word);
    }
    std::vector<Operand> results;
    for (const ptx::Operand& given : results_) {
      for (Operand word : words_of(in_, given, Type::b64, true)) results.push_back(word);
    }
    emit_runtime_call(out_, function.name, results, arguments);
  }

  Decoder& in_;
  Emitter& out_;
  std::span<const ptx::Operand> results_;
  std::span<const ptx::Operand> arguments_;
  const ptx::Operand* target_ = nullptr;
};

}  // namespace

std::optional<Pipe> decode_call(Decoder& in) {
  if (!in.is("call")) return std::nullopt;
  in.ignore({"uni"});
  in.branch_around_if_guarded();
  Call(in).emit();
  return Pipe::control;
}

}  // namespace warpglass::sim
