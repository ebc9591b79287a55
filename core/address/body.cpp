#include "core/address/body.h"

#include <algorithm>
#include <array>

namespace warpglass::address {
namespace {

using Kind = ptx::Operand::Kind;

// clang-format off
constexpr auto kArithmeticOpcodes = std::to_array<std::string_view>({
    "mov", "add", "mul", "mad", "shl", "shr", "cvt", "cvta", "and", "or", "xor", "not", "sub", "neg", "abs", "min",
    "max", "div", "rem", "setp", "set", "selp", "slct", "bfe", "bfi", "bfind", "brev", "clz", "popc", "prmt",
    "shf", "lop3", "mul24", "mad24", "fma", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "copysign"});
// clang-format on

/// Whether the result is a function of the operands alone.
bool is_arithmetic(std::string_view opcode) {
  return std::ranges::find(kArithmeticOpcodes, opcode) != kArithmeticOpcodes.end();
}

/// What the result depends on besides the registers that it reads.
Variation own_variation(const Body& body, const Value& value) {
  if (value.kind != Value::Kind::result) return 0;
  const ptx::Instruction& instruction = body.function.instructions[value.instruction];
  const std::string& opcode = instruction.opcode;
  if (opcode == "atom" || opcode == "tex") return kByData | kByAnyIndex;
  if (opcode == "ld" || opcode == "ldu") {
    const ptx::Operand& source = instruction.operands.back();
    if (source.kind == Kind::address && source.items[0].kind == Kind::variable) {
      if (const auto number = body.parameter_number(source.items[0].index))
        return body.parameter_variation[*number];
      if (instruction.space() == ptx::Space::param) return kByAnyIndex;  // the result of a call
    }
    return instruction.space() == ptx::Space::local ? kByData | kByAnyIndex : kByData;
  }
  Variation variation = is_arithmetic(opcode) ? 0 : kByAnyIndex;
  for (const ptx::Operand& operand : instruction.operands) {
    if (operand.kind == Kind::special) variation |= variation_of_special(operand.name);
  }
  return variation;
}

std::vector<Variation> spread_variation(const Body& body) {
  const auto& values = body.values.all;
  std::vector<Variation> variation(values.size());
  ptx::Graph users(values.size());
  std::vector<ValueId> work;
  for (ValueId id = 0; id < values.size(); ++id) {
    for (ValueId source : body.sources_of(id)) users[source].push_back(id);
    variation[id] = own_variation(body, values[id]);
  }
  for (size_t i = 0; i < body.function.parameters.size(); ++i) {
    if (const auto reg = body.function.variables[body.function.parameters[i]].reg) {
      variation[*reg] = body.parameter_variation[i];
    }
  }
  for (ValueId id = 0; id < values.size(); ++id) {
    if (variation[id] != 0) work.push_back(id);
  }
  while (!work.empty()) {
    const ValueId id = work.back();
    work.pop_back();
    for (ValueId user : users[id]) {
      if ((variation[id] & ~variation[user]) != 0) work.push_back(user);
      variation[user] |= variation[id];
    }
  }
  return variation;
}

}  // namespace

Body::Body(const ptx::Module& whole, const ptx::Signature& described, std::vector<Variation> arguments,
           const std::optional<Dim3>& block)
    : module(whole),
      function(whole.functions.at(described.function)),
      signature(described),
      block_size(block),
      flow(function),
      values(function, flow),
      parameter_variation(std::move(arguments)) {
  variation = spread_variation(*this);
  for (uint32_t i = 0; i < function.instructions.size(); ++i) {
    const auto& operands = function.instructions[i].operands;
    if (operands.empty() || operands[0].kind != Kind::address || operands[0].items[0].kind != Kind::variable)
      continue;
    for (const auto& [reg, value] : values.reads[i])
      passed_in[operands[0].items[0].index] |= variation[value];
  }
}

std::optional<size_t> Body::parameter_number(uint32_t variable) const {
  const auto found = std::ranges::lower_bound(function.parameters, variable);
  if (found == function.parameters.end() || *found != variable) return std::nullopt;
  return found - function.parameters.begin();
}

std::vector<ValueId> Body::sources_of(ValueId id) const {
  const Value& value = values.all[id];
  std::vector<ValueId> sources = value.inputs;
  if (value.kind == Value::Kind::merge && !flow.is_header(value.block)) {
    const ValueId condition = values.condition[flow.blocks[value.block].dominator];
    if (condition != kNone) sources.push_back(condition);
  }
  return sources;
}

std::vector<Variation> Body::arguments_of(uint32_t call) const {
  const auto& operands = function.instructions[call].operands;
  std::vector<Variation> arguments;
  for (size_t i = 1; i < operands.size(); ++i) {
    if (operands[i].kind != Kind::list) continue;
    for (const ptx::Operand& item : operands[i].items) {
      const auto stored = item.kind == Kind::variable ? passed_in.find(item.index) : passed_in.end();
      arguments.push_back(stored != passed_in.end() ? stored->second : 0);
      if (item.kind == Kind::reg) arguments.back() = variation[values.read(call, item.index)];
    }
  }
  return arguments;
}

std::optional<Index> index_named(std::string_view special) {
  if (special == "%laneid") return Index{Op::lane};
  const size_t dot = special.find('.');
  if (dot == std::string_view::npos || special.size() != dot + 2 || special.back() < 'x' ||
      special.back() > 'z') {
    return std::nullopt;
  }
  const std::string_view family = special.substr(0, dot);
  const int64_t axis = special.back() - 'x';
  if (family == "%tid") return Index{Op::thread_index, axis};
  if (family == "%ctaid") return Index{Op::block_index, axis};
  if (family == "%ntid") return Index{Op::block_size, axis};
  if (family == "%nctaid") return Index{Op::grid_size, axis};
  return std::nullopt;
}

Variation variation_of_special(std::string_view special) {
  if (special.starts_with("%lane")) return kByAnyThread;
  const auto index = index_named(special);
  if (!index) return kByAnyIndex & ~kByAnyThread;  // the rest are the same across a warp
  if (index->op == Op::thread_index) return by_thread(index->axis);
  return index->op == Op::block_index ? by_block(index->axis) : 0;
}

}  // namespace warpglass::address
