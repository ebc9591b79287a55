#include "core/address/symbols.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpglass::address {
namespace {

constexpr uint64_t kMaxThreadIndex = 1023;
constexpr uint64_t kLastLane = 31;

}  // namespace

Symbols::Symbols(const Body& body, Algebra& algebra) : body_(body), algebra_(algebra) {
  for (const char* name : {"k", "j", "i", "h", "g"}) {
    if (std::ranges::count(body.signature.parameters, name, &ptx::Parameter::name) == 0) {
      counter_names_.emplace_back(name);
    }
  }
}

Polynomial Symbols::index(Index which) {
  const auto named = [&](std::string_view family, Variation variation, uint64_t largest) {
    return algebra_.add({.op = which.op,
                         .detail = which.axis,
                         .name = fmt::format("{}.{}", family, "xyz"[which.axis]),
                         .facts = {.variation = variation, .largest = largest}});
  };
  const uint64_t size = body_.block_size ? std::max((*body_.block_size)[which.axis], 1U) : 0;
  switch (which.op) {
    case Op::thread_index:
      return named("threadIdx", by_thread(which.axis), size != 0 ? size - 1 : kMaxThreadIndex);
    case Op::block_index: return named("blockIdx", by_block(which.axis), kUnbounded);
    case Op::block_size: return size != 0 ? Polynomial(size) : named("blockDim", 0, kMaxThreadIndex + 1);
    case Op::grid_size: return named("gridDim", 0, kUnbounded);
    default:
      return algebra_.add(
          {.op = Op::lane, .name = "lane", .facts = {.variation = kByAnyThread, .largest = kLastLane}});
  }
}

Polynomial Symbols::special(const std::string& name) {
  if (const auto which = index_named(name)) return index(*which);
  return algebra_.add({.op = Op::variable, .name = name, .facts = {.variation = variation_of_special(name)}});
}

Polynomial Symbols::variable(const ptx::Operand& operand) {
  const bool is_own = operand.kind == ptx::Operand::Kind::variable;
  const ptx::Variable& variable = (is_own ? body_.function.variables : body_.module.variables)[operand.index];
  std::string name = variable.name.starts_with("__local_depot") ? "stack" : ptx::short_name(variable.name);
  if (const auto number = is_own ? body_.parameter_number(operand.index) : std::nullopt) {
    name = body_.signature.parameters[*number].name;
  }
  return algebra_.add({.op = Op::variable,
                       .detail = is_own ? operand.index : -1 - int64_t{operand.index},
                       .name = std::move(name),
                       .points_into = variable.space}) +
         operand.value;
}

Polynomial Symbols::parameter(size_t number, int64_t offset, ptx::Type type) {
  using ParameterKind = ptx::Parameter::Kind;
  const ptx::Parameter& described = body_.signature.parameters[number];
  Atom atom{.op = Op::parameter,
            .detail = static_cast<int64_t>(number),
            .name = described.name,
            .facts = {.variation = body_.parameter_variation[number]},
            .type = type};
  if (described.kind == ParameterKind::aggregate || offset != 0) {
    atom.name += fmt::format(".field{}", offset);
  } else if (described.kind == ParameterKind::pointer) {
    atom.points_into = body_.function.is_kernel ? ptx::Space::global : ptx::Space::generic;
  }
  return algebra_.add(std::move(atom));
}

std::string Symbols::counter_name(uint32_t loop) const {
  const uint32_t height = body_.flow.loops[loop].height;
  return height < counter_names_.size() ? counter_names_[height] : fmt::format("loop{}", height);
}

Polynomial Symbols::counter(uint32_t loop) {
  return algebra_.add({.op = Op::counter,
                       .detail = loop,
                       .name = counter_name(loop),
                       .facts = {.last_block = body_.flow.loops[loop].header, .largest = kUnbounded}});
}

Polynomial Symbols::completed(uint32_t loop) {
  return algebra_.add({.op = Op::completed,
                       .detail = loop,
                       .name = counter_name(loop) + "_end",
                       .facts = {.last_block = body_.flow.loops[loop].header, .largest = kUnbounded}});
}

Polynomial Symbols::unknown(ValueId id) {
  const Value& value = body_.values.all[id];
  const ptx::Register& reg = body_.function.registers[value.reg];
  const Variation variation = value.kind == Value::Kind::entry ? kByAnyIndex : body_.variation[id];
  return algebra_.add({.op = Op::unknown,
                       .detail = id,
                       .name = reg.name,
                       .facts = {.variation = variation, .last_block = value.block},
                       .type = reg.type});
}

Polynomial Symbols::load(ValueId id, Polynomial address, ptx::Space space, ptx::Type type) {
  // Every thread has its own local memory, and every block its own shared memory.
  Variation variation = kByData;
  if (space == ptx::Space::local) variation |= kByAnyIndex;
  if (space == ptx::Space::shared) variation |= kByAnyIndex & ~kByAnyThread;
  return algebra_.add({.op = Op::load,
                       .detail = id,
                       .args = {std::move(address)},
                       .facts = {.variation = variation, .last_block = body_.values.all[id].block},
                       .type = type,
                       .source = space});
}

}  // namespace warpglass::address
