#include "core/sim/decode/ptxas/rewrites.h"

#include <map>
#include <tuple>

#include "core/sim/decode/ptxas/known_bits.h"
#include "core/sim/instructions/arithmetic.h"

namespace warpglass::sim {
namespace {

constexpr int64_t kMaxLoadBytes = 16;

class Rewriter {
 public:
  Rewriter(const ptx::Module& module, Ir& ir) : module_(module), ir_(ir), program_(ir.program) {}

  void run() {
    for (IrOp& op : ir_.ops) {
      const bool is_access = op.kind == Op::Kind::access;
      const bool may_change_shared =
          is_access && op.access.operation != events::Operation::load &&
          (op.access.space == ptx::Space::shared || op.access.space == ptx::Space::generic);
      if (may_change_shared || op.access.is_ordered || (!is_access && op.kind != Op::Kind::compute))
        merge_all();
      if (is_access && op.access.operation > events::Operation::store) rewrite_atomic(op);
      if (is_access) note_load(op);
      for (Operand result : op.results) ++versions_[result.index];
    }
  }

 private:
  /// Loads from one base, of one width, by their distance from an address that is a multiple of `alignment`.
  struct Row {
    int64_t alignment = 0;
    std::map<int64_t, IrOp*> loads;
  };
  /// The base's kind, index and version, and the width.
  using RowKey = std::tuple<ptx::Operand::Kind, uint32_t, uint32_t, uint8_t>;

  const ptx::Instruction& instruction_of(const IrOp& op) const {
    const events::MemoryInstruction& instruction = program_.memory_instructions[op.access.instruction];
    return module_.functions[instruction.function].instructions[instruction.index];
  }

  const KnownBits& known_in(const IrOp& op) {
    const uint32_t function = program_.memory_instructions[op.access.instruction].function;
    return known_.try_emplace(function, module_, module_.functions[function], program_.shared_arrays)
        .first->second;
  }

  void rewrite_atomic(IrOp& op) {
    const ptx::Instruction& instruction = instruction_of(op);
    if (op.has_own_state || !instruction.has("add")) return;
    if (ptx::is_integer(op.type)) {
      const ptx::Operand& address = instruction.operands[instruction.opcode == "atom" ? 1 : 0];
      if (known_in(op).of(address).is_uniform) op.access.banking = events::Banking::broadcast;
    } else if (op.access.space == ptx::Space::shared) {
      events::MemoryInstruction reload = program_.memory_instructions[op.access.instruction];
      reload.operation = events::Operation::load;
      op.access.reload_instruction = program_.memory_instructions.size();
      program_.memory_instructions.push_back(reload);
      program_.instruction_uses.emplace_back();
    }
  }

  void note_load(IrOp& op) {
    const Access& access = op.access;
    if (access.space != ptx::Space::shared || access.operation != events::Operation::load ||
        access.is_ordered || op.is_guarded || op.results.size() != 1 ||
        op.results[0].bits != 8 * access.width || access.width < 4) {
      return;
    }
    const ptx::Instruction& instruction = instruction_of(op);
    if (instruction.opcode != "ld" || instruction.operands[1].kind != ptx::Operand::Kind::address) return;
    if (const auto unrolled = ir_.unrolled_loads.find(access.instruction);
        unrolled != ir_.unrolled_loads.end()) {
      const LinearAddress& sum = unrolled->second;
      return add_to_row({ptx::Operand::Kind::address, sum.base, 0, access.width},
                        known_in(op).of_sum(sum.terms), sum.offset, op);
    }
    const ptx::Operand& address = instruction.operands[1];
    ptx::Operand base = address.items.at(0);
    const int64_t offset = address.value + std::exchange(base.value, 0);
    const uint32_t version = op.sources[0].is_constant ? 0 : versions_[op.sources[0].index];
    add_to_row({base.kind, base.index, version, access.width}, known_in(op).of(base), offset, op);
  }

  void add_to_row(const RowKey& key, KnownBits::Value base, int64_t offset, IrOp& load) {
    Row& row = rows_[key];
    row.alignment = int64_t{1} << base.bits;
    row.loads.try_emplace(base.low + offset, &load);
  }

  /// The earliest load reads all `width` bytes from `start`, and the others become copies from it.
  void merge(std::map<int64_t, IrOp*>& loads, int64_t start, int64_t width) {
    const auto from = loads.lower_bound(start);
    const auto to = loads.lower_bound(start + width);
    const auto [own_offset, first] =
        *std::ranges::min_element(from, to, {}, [](const auto& load) { return load.second; });
    const Operand own = first->results[0];
    std::vector<Operand> results;
    for (int64_t offset = start; offset < start + width; offset += first->access.width) {
      results.push_back(offset == own_offset ? own
                                             : Operand{.index = static_cast<uint32_t>(ir_.register_count()),
                                                       .bits = own.bits});
      if (offset == own_offset) continue;
      ir_.is_temporary.push_back(false);
      if (const auto load = loads.find(offset); load != loads.end()) {
        first->cost.add(load->second->cost);
        turn_into_move(*load->second, results.back());
      }
    }
    first->cost[Pipe::load_store] = 1;
    first->results = std::move(results);
    first->access.offset += start - own_offset;
    first->access.width = width;
    loads.erase(from, to);
  }

  // Three words of four are enough for the widest load, where the fourth cannot lie past the memory's end.
  void merge_all() {
    const int64_t spare_words = program_.shared_bytes % kMaxLoadBytes == 0 ? 1 : 0;
    for (auto& [key, row] : rows_) {
      const int64_t each = std::get<uint8_t>(key);
      for (int64_t width = row.alignment; width > each; width /= 2) {
        for (auto next = row.loads.begin(); next != row.loads.end();) {
          const int64_t start = next->first & -width;
          const auto end = row.loads.lower_bound(start + width);
          const bool are_aligned =
              std::all_of(next, end, [&](const auto& load) { return load.first % each == 0; });
          if (are_aligned && std::distance(next, end) >= width / each - (width / each == 4 ? spare_words : 0))
            merge(row.loads, start, width);
          next = end;
        }
      }
    }
    rows_.clear();
  }

  const ptx::Module& module_;
  Ir& ir_;
  Program& program_;
  std::map<uint32_t, KnownBits> known_;
  std::map<uint32_t, uint32_t> versions_;  ///< How often each register has been written.
  std::map<RowKey, Row> rows_;
};

}  // namespace

void rewrite_as_ptxas(const ptx::Module& module, Ir& ir) { Rewriter(module, ir).run(); }

}  // namespace warpglass::sim
