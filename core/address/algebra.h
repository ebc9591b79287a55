#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "core/address/polynomial.h"
#include "core/ptx/types.h"

namespace warpglass::address {

// clang-format off
/// Symbols come first, in the order in which a product lists them. Values are integers that never overflow.
enum class Op : uint8_t {
  counter,          ///< Iterations of loop `detail` before this one.
  completed,        ///< Iterations that loop `detail` ran; 0 if it was skipped.
  grid_size, block_size, block_index, thread_index,  ///< `detail` is the axis.
  warp, lane,
  parameter, variable,
  unknown,          ///< Value `detail` of the function, which has no formula.
  load,             ///< Value `detail`, loaded from args[0].
  quotient, remainder,      ///< As C's, rounding towards zero.
  floor_quotient, modulo,   ///< As shifts and masks do, rounding down.
  scaled,           ///< args[0] * args[1] >> args[2], with an unsigned args[1] and 128 bits to work in.
  shift_left, shift_right, bit_and, bit_or, bit_xor, min, max,
  less, less_equal, below, below_equal, equal, not_equal,  ///< 0 or 1; `below` compares as unsigned.
  select,
};
// clang-format on

/// What a value may depend on: a set of the flags below.
using Variation = uint8_t;
constexpr Variation by_thread(int64_t axis) { return 1U << axis; }
constexpr Variation by_block(int64_t axis) { return 8U << axis; }
inline constexpr Variation kByAnyThread = 7;
inline constexpr Variation kByAnyIndex = 63;
inline constexpr Variation kByData = 64;

/// What is known of a value without computing it.
struct Facts {
  Variation variation = 0;
  uint32_t last_block = 0;          ///< The last block, in program order, that defines a part of it.
  uint32_t weight = 1;              ///< The symbols and operations that it takes to write out.
  std::optional<uint64_t> largest;  ///< Absent if it may be negative.
  uint64_t bits = ~uint64_t{0};     ///< The bits that may be set.
};

struct Atom {
  Op op = Op::unknown;
  int64_t detail = 0;
  std::string name;
  std::vector<Polynomial> args;
  Facts facts;                              ///< Its own; Algebra::add joins those of `args`.
  ptx::Type type = ptx::Type::b32;          ///< Of a load or a parameter.
  std::optional<ptx::Space> points_into;    ///< Set for what is known to be an address.
  ptx::Space source = ptx::Space::generic;  ///< Where a load reads.
};

/// The `largest` of a value of which only the sign is known.
inline constexpr uint64_t kUnbounded = uint64_t{1} << 62;

/// Holds the atoms of one function's expressions, each once, and builds simplified expressions of them.
class Algebra {
 public:
  const Atom& operator[](AtomId id) const { return atoms_[id]; }
  /// The atom that is the whole polynomial, if it has that operation.
  const Atom* as(const Polynomial& value, Op op) const;
  Facts facts_of(const Polynomial& value) const;

  /// Adds the atom as it is. `apply` is the way to add an operation.
  Polynomial add(Atom atom);
  Polynomial apply(Op op, std::vector<Polynomial> args);
  /// The multiplication and shift by which compilers divide a value of `bits` bits by a constant.
  Polynomial scale(const Polynomial& value, uint64_t multiplier, int64_t shift, uint32_t bits,
                   bool is_signed);
  Polynomial is_negative(const Polynomial& value);
  Polynomial logical_not(const Polynomial& condition);
  /// Shortens x - c*(x/c) to x%c, and its relatives, where that leaves fewer terms.
  Polynomial contract(Polynomial value);

  using Replacer = std::function<std::optional<Polynomial>(AtomId)>;
  using Finisher = std::function<Polynomial(Polynomial)>;
  /// Replaces atoms at every depth and simplifies again. `finish` sees each rebuilt sum.
  Polynomial rewrite(const Polynomial& value, const Replacer& replace, const Finisher& finish = {});
  Polynomial substitute(const Polynomial& value, AtomId atom, const Polynomial& replacement);
  /// The distinct atoms with that operation, at every depth.
  std::vector<AtomId> find_all(const Polynomial& value, Op op) const;

 private:
  void bound(Atom& atom) const;
  Polynomial divide(Op op, const Polynomial& value, int64_t divisor);
  std::optional<Polynomial> finish_division(const Polynomial& value, int shift);
  const Atom* as_signed_scaling(const Polynomial& value);
  std::optional<Polynomial> simplify_mask(const Polynomial& value, int64_t mask);
  std::optional<Polynomial> simplify_bitwise(Op op, const Polynomial& a, const Polynomial& b);
  Polynomial choose(const Polynomial& condition, const Polynomial& yes, const Polynomial& no);

  std::deque<Atom> atoms_;  ///< A deque, so that references outlive additions.
  std::map<std::tuple<Op, int64_t, std::string, std::vector<Polynomial>>, AtomId> ids_;
};

/// The result of an operation on numbers; nothing for a division by zero.
std::optional<int64_t> compute(Op op, std::span<const int64_t> args);

}  // namespace warpglass::address
