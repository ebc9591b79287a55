#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/address/algebra.h"
#include "core/address/body.h"
#include "core/address/symbols.h"

namespace warpglass::address {

/// A value that would take more than this to write out is left under its register's name.
inline constexpr size_t kMaxTerms = 24;
inline constexpr uint32_t kHeaviestValue = 160;

/// Finds the expressions of a function's values. A first pass leaves the registers that a loop carries as
/// symbols, and so sees how one iteration changes each; the second writes them in terms of the loop's
/// counter.
class Tracer {
 public:
  /// Follows only what the `wanted` values are computed from.
  Tracer(const Body& body, Algebra& algebra, Symbols& symbols, std::vector<ValueId> wanted);

  /// An operand of an instruction in that block; nothing for one that is not an integer.
  std::optional<Polynomial> operand(uint32_t block, uint32_t instruction, const ptx::Operand& source);
  /// The space that an address lies in, as far as its base tells.
  ptx::Space space_of(const Polynomial& address, ptx::Space stated) const;

 private:
  /// One incoming edge of a join.
  struct Path {
    uint32_t from = 0;
    Polynomial value;
  };

  void run_pass();
  /// As seen from a block, which may lie after the loops in which the value was made.
  Polynomial read(ValueId id, uint32_t block);
  std::optional<Polynomial> of_entry(ValueId id);
  std::optional<Polynomial> of_result(ValueId id);
  std::optional<Polynomial> of_join(const Value& merge);
  std::optional<Polynomial> of_induction(ValueId id);
  std::optional<Polynomial> across_skipped_loop(const std::vector<Path>& paths);
  std::optional<Polynomial> by_branch(uint32_t join, const std::vector<Path>& paths);
  /// What a loop's merge receives from inside the loop, or from outside it, if all such edges agree.
  std::optional<Polynomial> along_edges(const Value& merge, bool back_edges);
  bool is_undefined(ValueId id) const;

  const Body& body_;
  Algebra& algebra_;
  Symbols& symbols_;
  std::vector<bool> needed_;
  std::vector<std::optional<Polynomial>> known_;
  std::map<ValueId, Polynomial> next_iteration_;  ///< For a loop's merges, from the first pass.
};

}  // namespace warpglass::address
