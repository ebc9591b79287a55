#include "core/exec/ptxas/rewrites.h"

#include <map>
#include <tuple>

#include "core/exec/instructions/arithmetic.h"
#include "core/exec/ptxas/known_bits.h"

namespace warpglass::exec {
namespace {

constexpr int64_t kWidestLoad = 16;

class Rewriter {
 public:
  Rewriter(const ptx::Module& module, Draft& draft)
      : module_(module), draft_(draft), program_(draft.program) {}

  void run() {
    for (Op& op : program_.ops) {
      const bool is_access = op.kind == Op::Kind::access;
      const bool may_change_shared =
          is_access && op.access.operation != trace::Operation::load &&
          (op.access.space == ptx::Space::shared || op.access.space == ptx::Space::generic);
      if (may_change_shared || op.access.is_ordered || (!is_access && op.kind != Op::Kind::compute))
        merge_all();
      if (is_access && op.access.operation > trace::Operation::store) rewrite_atomic(op);
      if (is_access) note_load(op);
      for (Operand result : op.results) ++versions_[result.index];
    }
  }

 private:
  /// Loads from one base, of one width, by their distance from an address that is a multiple of `alignment`.
  struct Row {
    int64_t alignment = 0;
    std::map<int64_t, Op*> loads;
  };

  const ptx::Instruction& instruction_of(const Op& op) const {
    const trace::Site& site = program_.sites[op.access.site];
    return module_.functions[site.function].instructions[site.instruction];
  }

  KnownBits::Value known_of(const Op& op, const ptx::Operand& operand) {
    const uint32_t function = program_.sites[op.access.site].function;
    return known_.try_emplace(function, module_, module_.functions[function], program_.shared_arrays)
        .first->second.of(operand);
  }

  void rewrite_atomic(Op& op) {
    const ptx::Instruction& instruction = instruction_of(op);
    if (op.has_own_state || !instruction.has("add")) return;
    if (ptx::is_integer(op.type)) {
      const ptx::Operand& address = instruction.operands[instruction.opcode == "atom" ? 1 : 0];
      if (known_of(op, address).is_uniform) op.access.banking = trace::Banking::broadcast;
    } else if (op.access.space == ptx::Space::shared) {
      trace::Site reload = program_.sites[op.access.site];
      reload.operation = trace::Operation::load;
      op.access.reload_site = program_.sites.size();
      program_.sites.push_back(reload);
      program_.site_uses.emplace_back();
    }
  }

  void note_load(Op& op) {
    const Access& access = op.access;
    if (access.space != ptx::Space::shared || access.operation != trace::Operation::load ||
        access.is_ordered || op.is_guarded || op.results.size() != 1 ||
        op.results[0].bits != 8 * access.width || access.width < 4) {
      return;
    }
    const ptx::Instruction& instruction = instruction_of(op);
    if (instruction.opcode != "ld" || instruction.operands[1].kind != ptx::Operand::Kind::address) return;
    const ptx::Operand& address = instruction.operands[1];
    ptx::Operand base = address.items.at(0);
    const int64_t offset = address.value + std::exchange(base.value, 0);
    const KnownBits::Value known = known_of(op, base);
    const uint32_t version = op.sources[0].is_constant ? 0 : versions_[op.sources[0].index];
    Row& row = rows_[{base.kind, base.index, version, access.width}];
    row.alignment = int64_t{1} << known.bits;
    row.loads.try_emplace(known.low + offset, &op);
  }

  /// The first of them loads all of `width` from `start` on, and the others copy from it.
  void merge(std::map<int64_t, Op*>& loads, int64_t start, int64_t width) {
    const auto from = loads.lower_bound(start);
    const auto to = loads.lower_bound(start + width);
    const auto [own_place, first] =
        *std::ranges::min_element(from, to, {}, [](const auto& load) { return load.second; });
    const Operand own = first->results[0];
    std::vector<Operand> results;
    for (int64_t place = start; place < start + width; place += first->access.width) {
      results.push_back(place == own_place ? own
                                           : Operand{.index = static_cast<uint32_t>(draft_.register_count()),
                                                     .bits = own.bits});
      if (place == own_place) continue;
      draft_.is_temporary.push_back(false);
      if (const auto load = loads.find(place); load != loads.end())
        turn_into_move(*load->second, results.back());
    }
    first->results = std::move(results);
    first->access.offset += start - own_place;
    first->access.width = width;
    loads.erase(from, to);
  }

  // Three words of four are enough for the widest load, where the fourth cannot lie past the memory's end.
  void merge_all() {
    const int64_t spare_words = program_.shared_bytes % kWidestLoad == 0 ? 1 : 0;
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
  Draft& draft_;
  Program& program_;
  std::map<uint32_t, KnownBits> known_;
  std::map<uint32_t, uint32_t> versions_;  ///< How often each register has been written.
  std::map<std::tuple<ptx::Operand::Kind, uint32_t, uint32_t, uint8_t>, Row> rows_;
};

}  // namespace

void rewrite_as_ptxas(const ptx::Module& module, Draft& draft) { Rewriter(module, draft).run(); }

}  // namespace warpglass::exec
