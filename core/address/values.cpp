#include "core/address/values.h"

#include <algorithm>
#include <optional>

namespace warpglass::address {
namespace {

using Kind = ptx::Operand::Kind;

/// Past this many inputs to merges, the remaining registers are not followed.
constexpr size_t kMaxMergeInputs = 1U << 20;
/// An instruction that writes more is matrix arithmetic, whose results are not linked to its operands.
constexpr size_t kMaxLinkedResults = 8;

bool writes_first_operand(const ptx::Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  if (instruction.operands.empty() || instruction.operands[0].kind == Kind::address) return false;
  if (opcode == "call") return instruction.operands[0].kind == Kind::list;
  if (opcode == "bar" || opcode == "barrier") return instruction.has("red");
  return opcode != "brx" && opcode != "nanosleep" && opcode != "stackrestore";
}

/// One entry for each leaf; kNone where it is not a register.
void collect_registers(const ptx::Operand& operand, std::vector<uint32_t>& registers) {
  if (operand.items.empty()) registers.push_back(operand.kind == Kind::reg ? operand.index : kNone);
  for (const ptx::Operand& item : operand.items) collect_registers(item, registers);
}

std::vector<uint32_t> written_by(const ptx::Instruction& instruction) {
  std::vector<uint32_t> registers;
  if (writes_first_operand(instruction)) collect_registers(instruction.operands[0], registers);
  return registers;
}

std::vector<uint32_t> read_by(const ptx::Instruction& instruction) {
  std::vector<uint32_t> registers;
  if (instruction.guard) registers.push_back(instruction.guard->index);
  const size_t first = writes_first_operand(instruction) && !instruction.guard ? 1 : 0;
  for (size_t i = first; i < instruction.operands.size(); ++i)
    collect_registers(instruction.operands[i], registers);
  std::erase(registers, kNone);
  return registers;
}

/// Nothing if they are too large, as they are for loops nested thousands deep.
std::optional<ptx::Graph> dominance_frontiers(const Flow& flow) {
  ptx::Graph frontiers(flow.blocks.size());
  size_t entries = 0;
  for (uint32_t join = 0; join < flow.blocks.size(); ++join) {
    for (uint32_t at : flow.blocks[join].predecessors) {
      while (at != flow.blocks[join].dominator && (frontiers[at].empty() || frontiers[at].back() != join)) {
        if (++entries > kMaxMergeInputs) return std::nullopt;
        frontiers[at].push_back(join);
        at = flow.blocks[at].dominator;
      }
    }
  }
  return frontiers;
}

/// The construction of Cytron and others (1991).
class Builder {
 public:
  Builder(const ptx::Function& function, const Flow& flow, Values& values)
      : function_(function),
        flow_(flow),
        values_(values),
        current_(function.registers.size()),
        scope_(function.registers.size(), Scope::dominated) {}

  void build() {
    for (uint32_t reg = 0; reg < current_.size(); ++reg) current_[reg] = add({.reg = reg});
    place_merges();
    for (uint32_t block = 0; block < flow_.blocks.size(); ++block) {
      while (!undo_.empty() && !flow_.dominates(undo_.back().block, block)) {
        current_[undo_.back().reg] = undo_.back().value;
        undo_.pop_back();
      }
      rename(block);
    }
  }

 private:
  /// Where an assignment is seen. A register assigned once, as most are, needs no merges.
  enum class Scope : uint8_t { dominated, everywhere, nowhere };

  struct Undo {
    uint32_t block;
    uint32_t reg;
    ValueId value;
  };

  ValueId add(Value value) {
    values_.in_block[value.block].push_back(values_.all.size());
    values_.all.push_back(std::move(value));
    return values_.all.size() - 1;
  }

  void place_merges() {
    ptx::Graph assigned_in(current_.size());
    for (const ptx::Variable& variable : function_.variables) {
      if (variable.reg) assigned_in[*variable.reg].push_back(0);
    }
    for (uint32_t block = 0; block < flow_.blocks.size(); ++block) {
      for (uint32_t i = flow_.blocks[block].begin; i < flow_.blocks[block].end; ++i) {
        for (uint32_t reg : written_by(function_.instructions[i])) {
          if (reg != kNone) assigned_in[reg].push_back(block);
        }
      }
    }
    const auto frontiers = dominance_frontiers(flow_);
    std::vector<uint32_t> last_merged(flow_.blocks.size(), kNone);
    size_t inputs = 0;
    for (uint32_t reg = 0; reg < current_.size(); ++reg) {
      std::vector<uint32_t>& work = assigned_in[reg];
      if (work.size() == 1 || !frontiers || inputs > kMaxMergeInputs) {
        scope_[reg] = work.size() == 1 ? Scope::everywhere : Scope::nowhere;
        continue;
      }
      while (!work.empty()) {
        const uint32_t block = work.back();
        work.pop_back();
        for (uint32_t join : (*frontiers)[block]) {
          if (std::exchange(last_merged[join], reg) == reg) continue;
          const size_t count = flow_.blocks[join].predecessors.size();
          add({.kind = Value::Kind::merge, .reg = reg, .block = join, .inputs = std::vector<ValueId>(count)});
          inputs += count;
          work.push_back(join);
        }
      }
    }
  }

  void assign(ValueId id) {
    const Value& value = values_.all[id];
    if (scope_[value.reg] == Scope::dominated) undo_.push_back({value.block, value.reg, current_[value.reg]});
    if (scope_[value.reg] != Scope::nowhere) current_[value.reg] = id;
  }

  void rename_instruction(uint32_t block, uint32_t index) {
    const ptx::Instruction& instruction = function_.instructions[index];
    std::vector<ValueId> inputs;
    for (uint32_t reg : read_by(instruction)) {
      values_.reads[index].emplace_back(reg, current_[reg]);
      inputs.push_back(current_[reg]);
    }
    if (instruction.opcode == "bra" && instruction.guard) values_.condition[block] = inputs[0];
    const auto written = written_by(instruction);
    if (written.size() > kMaxLinkedResults) inputs.clear();
    for (uint32_t element = 0; element < written.size(); ++element) {
      if (written[element] != kNone)
        assign(add({Value::Kind::result, written[element], block, index, element, inputs}));
    }
  }

  void rename(uint32_t block) {
    for (ValueId id : values_.in_block[block]) assign(id);
    for (uint32_t i = flow_.blocks[block].begin; i < flow_.blocks[block].end; ++i)
      rename_instruction(block, i);
    for (uint32_t next : flow_.blocks[block].successors) {
      const auto& before = flow_.blocks[next].predecessors;
      const auto edge = std::ranges::lower_bound(before, block) - before.begin();
      for (ValueId id : values_.in_block[next]) {
        Value& merge = values_.all[id];
        if (merge.kind != Value::Kind::merge) break;
        merge.inputs[edge] = current_[merge.reg];
      }
    }
  }

  const ptx::Function& function_;
  const Flow& flow_;
  Values& values_;
  std::vector<ValueId> current_;
  std::vector<Scope> scope_;
  std::vector<Undo> undo_;
};

}  // namespace

Values::Values(const ptx::Function& function, const Flow& flow)
    : in_block(flow.blocks.size()),
      reads(function.instructions.size()),
      condition(flow.blocks.size(), kNone) {
  Builder(function, flow, *this).build();
}

ValueId Values::read(uint32_t instruction, uint32_t reg) const {
  for (const auto& [candidate, value] : reads[instruction]) {
    if (candidate == reg) return value;
  }
  return reg;
}

}  // namespace warpglass::address
