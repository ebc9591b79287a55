#include "core/address/tracer.h"

#include <algorithm>
#include <bit>

#include "core/address/print.h"
#include "core/address/semantics.h"

namespace warpglass::address {
namespace {

using Kind = ptx::Operand::Kind;

constexpr size_t kMaxJoinedPaths = 8;

std::optional<int> exponent_of(const Polynomial& value) {
  const int64_t number = value.constant().value_or(0);
  if (number < 2 || !std::has_single_bit(static_cast<uint64_t>(number))) return std::nullopt;
  return std::countr_zero(static_cast<uint64_t>(number));
}

}  // namespace

Tracer::Tracer(const Body& body, Algebra& algebra, Symbols& symbols, std::vector<ValueId> wanted)
    : body_(body), algebra_(algebra), symbols_(symbols), needed_(body.values.all.size()) {
  while (!wanted.empty()) {
    const ValueId id = wanted.back();
    wanted.pop_back();
    if (needed_[id]) continue;
    needed_[id] = true;
    for (ValueId source : body.sources_of(id)) wanted.push_back(source);
  }
  run_pass();
  for (const Loop& loop : body.flow.loops) {
    for (ValueId id : body.values.in_block[loop.header]) {
      if (!needed_[id] || body.values.all[id].kind != Value::Kind::merge) continue;
      if (auto next = along_edges(body.values.all[id], true)) next_iteration_[id] = std::move(*next);
    }
  }
  if (!next_iteration_.empty()) run_pass();
}

void Tracer::run_pass() {
  known_.assign(needed_.size(), std::nullopt);
  for (const auto& block : body_.values.in_block) {
    for (ValueId id : block) {
      if (!needed_[id]) continue;
      const Value& value = body_.values.all[id];
      std::optional<Polynomial> found;
      if (value.kind == Value::Kind::merge) {
        found = body_.flow.is_header(value.block) ? of_induction(id) : of_join(value);
      } else {
        found = value.kind == Value::Kind::entry ? of_entry(id) : of_result(id);
      }
      if (found && found->terms().size() <= kMaxTerms && algebra_.facts_of(*found).weight <= kHeaviestValue) {
        known_[id] = std::move(found);
      }
    }
  }
}

Polynomial Tracer::read(ValueId id, uint32_t block) {
  if (!known_[id]) return symbols_.unknown(id);
  const Flow& flow = body_.flow;
  const uint32_t home = flow.blocks[body_.values.all[id].block].loop;
  if (home == kNone || flow.contains(home, block)) return *known_[id];
  return algebra_.rewrite(*known_[id], [&](AtomId atom_id) -> std::optional<Polynomial> {
    const Atom& atom = algebra_[atom_id];
    if (atom.op != Op::counter || flow.contains(atom.detail, block)) return std::nullopt;
    return symbols_.completed(atom.detail) - 1;
  });
}

std::optional<Polynomial> Tracer::operand(uint32_t block, uint32_t instruction, const ptx::Operand& source) {
  switch (source.kind) {
    case Kind::integer: return source.value;
    case Kind::special: return symbols_.special(source.name);
    case Kind::variable:
    case Kind::module_variable: return symbols_.variable(source);
    case Kind::reg: {
      const Polynomial value = read(body_.values.read(instruction, source.index), block);
      return source.negated ? algebra_.logical_not(value) : value;
    }
    case Kind::address: {
      const auto base = operand(block, instruction, source.items[0]);
      return base ? std::optional(*base + source.value) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

ptx::Space Tracer::space_of(const Polynomial& address, ptx::Space stated) const {
  const auto base = stated == ptx::Space::generic ? base_of(algebra_, address) : std::nullopt;
  return base ? algebra_[*base].points_into.value_or(stated) : stated;
}

std::optional<Polynomial> Tracer::of_entry(ValueId id) {
  const ptx::Function& function = body_.function;
  for (size_t number = 0; number < function.parameters.size(); ++number) {
    const ptx::Variable& variable = function.variables[function.parameters[number]];
    if (variable.reg == id) return symbols_.parameter(number, 0, variable.type);
  }
  return std::nullopt;
}

std::optional<Polynomial> Tracer::of_result(ValueId id) {
  const Value& value = body_.values.all[id];
  const ptx::Instruction& instruction = body_.function.instructions[value.instruction];
  auto result = result_of(body_, algebra_, symbols_, *this, id);
  const ValueId before = body_.values.read(value.instruction, value.reg);
  // A masked load is shown as the load: the lanes that it skips are masked at their next access too.
  if (!result || !instruction.guard || instruction.opcode == "ld" || is_undefined(before)) return result;
  const auto guard = operand(value.block, value.instruction, *instruction.guard);
  return algebra_.apply(Op::select, {*guard, *result, read(before, value.block)});
}

bool Tracer::is_undefined(ValueId id) const {
  return body_.values.all[id].kind == Value::Kind::entry && !known_[id];
}

std::optional<Polynomial> Tracer::of_join(const Value& merge) {
  const auto& before = body_.flow.blocks[merge.block].predecessors;
  if (before.back() >= merge.block) return std::nullopt;  // a cycle with several entries
  std::vector<Path> paths;
  for (size_t i = 0; i < before.size(); ++i) {
    if (!is_undefined(merge.inputs[i])) paths.push_back({before[i], read(merge.inputs[i], merge.block)});
  }
  if (paths.empty()) return std::nullopt;
  if (std::ranges::count(paths, paths[0].value, &Path::value) == std::ssize(paths)) return paths[0].value;
  if (paths.size() > kMaxJoinedPaths) return std::nullopt;
  if (auto value = across_skipped_loop(paths)) return value;
  return by_branch(merge.block, paths);
}

/// Compilers branch around a loop that would run no iterations; its result for zero iterations then covers
/// both paths.
std::optional<Polynomial> Tracer::across_skipped_loop(const std::vector<Path>& paths) {
  for (const Path& looped : paths) {
    const auto covers = [&](const Path& other) {
      return other.value == algebra_.rewrite(looped.value, [&](AtomId id) -> std::optional<Polynomial> {
        const Atom& atom = algebra_[id];
        if (atom.op != Op::completed || &other == &looped) return std::nullopt;
        if (body_.flow.dominates(body_.flow.loops[atom.detail].header, other.from)) return std::nullopt;
        return 0;
      });
    };
    if (std::ranges::all_of(paths, covers)) return looped.value;
  }
  return std::nullopt;
}

/// The two arms of an if become a conditional expression.
std::optional<Polynomial> Tracer::by_branch(uint32_t join, const std::vector<Path>& paths) {
  const Flow& flow = body_.flow;
  const uint32_t fork = flow.blocks[join].dominator;
  const auto& arms = flow.blocks[fork].successors;
  if (body_.values.condition[fork] == kNone || arms.size() != 2) return std::nullopt;
  const auto lies_on = [&](const Path& path, uint32_t arm) {
    if (arm == join) return path.from == fork;
    const auto entries = std::ranges::count_if(flow.blocks[arm].predecessors,
                                               [&](uint32_t before) { return !flow.dominates(arm, before); });
    return entries == 1 && flow.dominates(arm, path.from);
  };
  std::optional<Polynomial> taken, passed;
  for (const Path& path : paths) {
    if (lies_on(path, arms[0]) == lies_on(path, arms[1])) return std::nullopt;
    auto& side = lies_on(path, arms[0]) ? taken : passed;
    if (side && *side != path.value) return std::nullopt;
    side = path.value;
  }
  if (!taken || !passed) return std::nullopt;
  const uint32_t branch = flow.blocks[fork].end - 1;
  const auto condition = operand(join, branch, *body_.function.instructions[branch].guard);
  return algebra_.apply(Op::select, {*condition, *taken, *passed});
}

std::optional<Polynomial> Tracer::along_edges(const Value& merge, bool back_edges) {
  const auto& before = body_.flow.blocks[merge.block].predecessors;
  std::optional<Polynomial> common;
  for (size_t i = 0; i < before.size(); ++i) {
    if (body_.flow.dominates(merge.block, before[i]) != back_edges) continue;
    Polynomial value = read(merge.inputs[i], merge.block);
    if (common && *common != value) return std::nullopt;
    common = std::move(value);
  }
  return common;
}

std::optional<Polynomial> Tracer::of_induction(ValueId id) {
  const Value& merge = body_.values.all[id];
  const auto iteration = next_iteration_.find(id);
  const auto start = iteration != next_iteration_.end() ? along_edges(merge, false) : std::nullopt;
  if (!start) return std::nullopt;
  const Polynomial &next = iteration->second, self = symbols_.unknown(id), step = next - self;
  const Polynomial counter = symbols_.counter(body_.flow.blocks[merge.block].loop);

  if (algebra_.facts_of(step).last_block < merge.block) {
    // The step was found in the first pass; what it names may have a formula by now.
    return *start + counter * algebra_.rewrite(step, [&](AtomId atom_id) -> std::optional<Polynomial> {
      const Atom& atom = algebra_[atom_id];
      if ((atom.op != Op::unknown && atom.op != Op::load) || atom.detail < 0) return std::nullopt;
      return read(atom.detail, merge.block);
    });
  }
  const Polynomial ratio = next.factor_of(*self.atom());
  if (const auto shift = exponent_of(ratio); shift && next == ratio * self) {
    return algebra_.apply(Op::shift_left, {*start, counter * *shift});
  }
  for (Op op : {Op::floor_quotient, Op::quotient}) {
    const Atom* halved = algebra_.as(next, op);
    const auto shift =
        halved != nullptr && halved->args[0] == self ? exponent_of(halved->args[1]) : std::nullopt;
    if (!shift) continue;
    if (op == Op::floor_quotient || algebra_.facts_of(*start).largest) {
      return algebra_.apply(Op::shift_right, {*start, counter * *shift});
    }
    return algebra_.apply(op, {*start, algebra_.apply(Op::shift_left, {1, counter * *shift})});
  }
  return std::nullopt;
}

}  // namespace warpglass::address
