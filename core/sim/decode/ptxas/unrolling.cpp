#include "core/sim/decode/ptxas/unrolling.h"

#include <algorithm>
#include <compare>
#include <string>
#include <tuple>

#include "core/sim/decode/ptxas/opcodes.h"
#include "core/sim/value.h"

namespace warpglass::sim {
namespace {

constexpr size_t kMaxUnrolledInstructions = 16'384;

/// Multiples of unknown values by their numbers, and a constant.
struct Linear {
  std::map<uint32_t, uint64_t> terms;
  uint64_t constant = 0;

  auto operator<=>(const Linear&) const = default;
};

/// `a + factor * b` in that many bits.
Linear plus_times(Linear a, uint64_t factor, const Linear& b, uint32_t bits) {
  a.constant = low_bits(a.constant + factor * b.constant, bits);
  for (const auto& [unknown, times] : b.terms) a.terms[unknown] += factor * times;
  for (auto& [unknown, times] : a.terms) times = low_bits(times, bits);
  std::erase_if(a.terms, [](const auto& term) { return term.second == 0; });
  return a;
}

/// Executes straight-line code on linear forms.
class LinearMachine {
 public:
  explicit LinearMachine(const ptx::Function& function) : function_(function) {
    std::vector<uint32_t> writes(function.registers.size());
    for (const ptx::Instruction& instruction : function.instructions)
      for_each_result(instruction, [&](const ptx::Operand& result) { ++writes[result.index]; });
    for (uint32_t index = 0; index < function.instructions.size(); ++index) {
      const ptx::Instruction& one = function.instructions[index];
      const bool sets_number = one.opcode == "mov" && one.operands.size() == 2 &&
                               one.operands[0].kind == ptx::Operand::Kind::reg &&
                               one.operands[1].kind == ptx::Operand::Kind::integer;
      if (sets_number && writes[one.operands[0].index] == 1) execute(index);
    }
  }

  void execute(uint32_t index) {
    const ptx::Instruction& instruction = function_.instructions[index];
    const std::optional<Linear> result = result_of(index);
    for_each_result(instruction, [&](const ptx::Operand& target) {
      registers_[target.index] = result ? *result : new_unknown(target);
    });
  }

  Linear value_of(const ptx::Operand& operand) {
    using Kind = ptx::Operand::Kind;
    Linear offset{.constant = static_cast<uint64_t>(operand.value)};
    if (operand.kind == Kind::integer) return offset;
    if (operand.kind == Kind::address && operand.items.size() == 1)
      return plus_times(offset, 1, value_of(operand.items[0]), 64);
    if (operand.kind == Kind::reg) return remembered(registers_, operand.index, operand);
    // Clocks are special registers too.
    const bool is_fixed = operand.kind == Kind::variable || operand.kind == Kind::module_variable ||
                          operand.name.starts_with("%tid") || operand.name.starts_with("%ntid") ||
                          operand.name.starts_with("%ctaid") || operand.name == "%laneid";
    if (!is_fixed) return new_unknown(operand);
    ptx::Operand start = operand;
    start.value = 0;
    return plus_times(offset, 1, remembered(fixed_, std::tuple(start.kind, start.index, start.name), start),
                      64);
  }

  /// A shared address has 32 bits.
  LinearAddress address_of(const ptx::Operand& operand) {
    const Linear sum = plus_times({}, 1, value_of(operand), 32);
    LinearAddress address{.base = bases_.try_emplace(sum.terms, bases_.size()).first->second,
                          .offset = static_cast<int32_t>(sum.constant)};
    for (const auto& [unknown, times] : sum.terms) address.terms.emplace_back(unknowns_[unknown], times);
    return address;
  }

 private:
  Linear new_unknown(const ptx::Operand& holder) {
    unknowns_.push_back(holder);
    return {.terms = {{static_cast<uint32_t>(unknowns_.size() - 1), 1}}};
  }

  template <typename Key>
  Linear remembered(std::map<Key, Linear>& known, const Key& key, const ptx::Operand& holder) {
    const auto found = known.find(key);
    return found != known.end() ? found->second : known[key] = new_unknown(holder);
  }

  static std::optional<Linear> compared(const ptx::Instruction& setp, const Linear& a, const Linear& b) {
    const ptx::Type type = working_type(setp);
    const uint32_t bits = 8 * ptx::bytes_of(type);
    const bool is_equality = setp.has("eq") || setp.has("ne");
    const Linear left = plus_times({}, 1, a, bits);
    const Linear right = plus_times({}, 1, b, bits);
    if (left.terms != right.terms || (!is_equality && !left.terms.empty())) return std::nullopt;
    const auto order = ptx::is_signed(type)
                           ? sign_extend(left.constant, bits) <=> sign_extend(right.constant, bits)
                           : left.constant <=> right.constant;
    for (const auto& [name, holds] : {std::pair{"eq", std::is_eq(order)},
                                      {"ne", std::is_neq(order)},
                                      {"lt", std::is_lt(order)},
                                      {"le", std::is_lteq(order)},
                                      {"gt", std::is_gt(order)},
                                      {"ge", std::is_gteq(order)}}) {
      if (setp.has(name)) return Linear{.constant = holds ? 1U : 0U};
    }
    return std::nullopt;
  }

  /// Nothing if the result may differ each time.
  std::optional<Linear> result_of(uint32_t index) {
    const ptx::Instruction& instruction = function_.instructions[index];
    const ptx::Type type = working_type(instruction);
    if (instruction.guard || !ptx::is_integer(type) || type == ptx::Type::b128 ||
        instruction.operands.size() < 2 || instruction.operands[0].kind != ptx::Operand::Kind::reg ||
        !is_among(instruction, "mov add sub mul mad shl shr and or xor div rem min max cvt bfe setp "))
      return std::nullopt;
    std::vector<Linear> sources;
    for (size_t at = 1; at < instruction.operands.size(); ++at)
      sources.push_back(value_of(instruction.operands[at]));
    if (instruction.opcode == "setp")
      return sources.size() == 2 ? compared(instruction, sources[0], sources[1]) : std::nullopt;
    if (auto linear = linear_result(instruction, sources, 8 * ptx::bytes_of(type))) return linear;
    return remembered(results_, std::pair(index, sources), instruction.operands[0]);
  }

  static std::optional<Linear> linear_result(const ptx::Instruction& instruction, std::vector<Linear> sources,
                                             uint32_t bits) {
    if (instruction.modifiers.size() != (instruction.has("lo") ? 2 : 1)) return std::nullopt;
    sources.resize(3);
    const Linear& a = sources[0];
    const Linear& b = sources[1];
    if (is_among(instruction, "mov add ")) return plus_times(a, 1, b, bits);
    if (instruction.opcode == "sub") return plus_times(a, ~uint64_t{0}, b, bits);
    if (instruction.opcode == "shl" && b.terms.empty() && b.constant < bits)
      return plus_times({}, uint64_t{1} << b.constant, a, bits);
    if (!is_among(instruction, "mul mad ") || (!a.terms.empty() && !b.terms.empty())) return std::nullopt;
    return b.terms.empty() ? plus_times(sources[2], b.constant, a, bits)
                           : plus_times(sources[2], a.constant, b, bits);
  }

  const ptx::Function& function_;
  std::vector<ptx::Operand> unknowns_;
  std::map<uint32_t, Linear> registers_;
  std::map<std::tuple<ptx::Operand::Kind, uint32_t, std::string>, Linear> fixed_;
  std::map<std::pair<uint32_t, std::vector<Linear>>, Linear> results_;
  std::map<std::map<uint32_t, uint64_t>, uint32_t> bases_;
};

bool is_shared_load(const ptx::Instruction& instruction) {
  return instruction.opcode == "ld" && instruction.space() == ptx::Space::shared &&
         instruction.operands.size() == 2;
}

/// The branch back to the header, if nothing else enters or leaves the loop.
std::optional<uint32_t> closing_branch(const ptx::Function& function, uint32_t header,
                                       const std::vector<uint32_t>& branches_to) {
  if (branches_to[header] != 1) return std::nullopt;
  for (uint32_t index = header; index < function.instructions.size(); ++index) {
    const ptx::Instruction& instruction = function.instructions[index];
    if (index != header && branches_to[index] != 0) break;
    if (!is_among(instruction, "bra brx call ret exit trap ")) continue;
    const bool closes =
        instruction.opcode == "bra" && instruction.guard && instruction.operands.size() == 1 &&
        instruction.operands[0].kind == ptx::Operand::Kind::label && instruction.operands[0].index == header;
    return closes ? std::optional(index) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::optional<UnrolledLoop> unroll(const ptx::Function& function, uint32_t header,
                                   const std::vector<uint32_t>& branches_to) {
  const std::optional<uint32_t> branch = closing_branch(function, header, branches_to);
  const auto code = function.instructions.begin();
  if (!branch || header == 0 || std::none_of(code + header, code + *branch, is_shared_load))
    return std::nullopt;

  LinearMachine machine(function);
  uint32_t start = header - 1;
  while (start > 0 && branches_to[start] == 0) --start;
  for (uint32_t index = start; index < header; ++index) machine.execute(index);

  UnrolledLoop loop{.branch = *branch};
  const ptx::Operand& guard = *code[*branch].guard;
  while (loop.iterations.size() * (*branch - header) < kMaxUnrolledInstructions) {
    std::map<uint32_t, LinearAddress>& addresses = loop.iterations.emplace_back();
    for (uint32_t index = header; index < *branch; ++index) {
      if (is_shared_load(code[index])) addresses[index] = machine.address_of(code[index].operands[1]);
      machine.execute(index);
    }
    const Linear condition = machine.value_of(guard);
    if (!condition.terms.empty()) break;
    if ((condition.constant != 0) == guard.negated) return loop;
  }
  return std::nullopt;
}

std::optional<UnrolledLoop> partly_unrolled(UnrolledLoop loop, uint32_t copies) {
  constexpr int64_t kWidestLoad = 16;
  if (loop.iterations.size() % copies != 0) return std::nullopt;
  std::map<uint32_t, int64_t> strides;  // by base
  for (size_t iteration = copies; iteration < loop.iterations.size(); ++iteration) {
    for (const auto& [load, address] : loop.iterations[iteration]) {
      const LinearAddress& before = loop.iterations[iteration - copies].at(load);
      const int64_t stride = strides.try_emplace(address.base, address.offset - before.offset).first->second;
      if (address.base != before.base || address.offset - before.offset != stride ||
          stride % kWidestLoad != 0)
        return std::nullopt;
    }
  }
  loop.iterations.resize(copies);
  loop.repeats = true;
  return loop;
}

}  // namespace warpglass::sim
