#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace warpglass::address {

/// A symbol, or an operation that is not a sum or a product: an entry in an Algebra.
using AtomId = uint32_t;

struct Term {
  std::vector<AtomId> atoms;  ///< Sorted, with repeats for powers; empty in the constant term.
  int64_t coefficient = 0;

  auto operator<=>(const Term&) const = default;
};

/// A sum of products in one canonical form, so equal sums compare equal. Coefficients wrap at 64 bits.
class Polynomial {
 public:
  Polynomial() = default;
  Polynomial(int64_t constant);
  explicit Polynomial(std::vector<Term> terms);
  static Polynomial of(AtomId atom);

  const std::vector<Term>& terms() const { return terms_; }
  std::optional<int64_t> constant() const;
  /// The atom, if that is all there is.
  std::optional<AtomId> atom() const;
  /// The distinct atoms of all terms, but not those inside them.
  std::vector<AtomId> atoms() const;

  /// The terms that hold the atom, each with one factor of it taken out.
  Polynomial factor_of(AtomId atom) const;
  /// The terms whose coefficients are multiples of a positive `divisor`, divided by it.
  Polynomial multiples_of(int64_t divisor) const;
  std::optional<Polynomial> divided_by(int64_t divisor) const;

  friend Polynomial operator+(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator-(const Polynomial& a, const Polynomial& b);
  friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
  auto operator<=>(const Polynomial&) const = default;

 private:
  std::vector<Term> terms_;
};

constexpr int64_t wrapping_sum(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

constexpr int64_t wrapping_product(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

constexpr uint64_t magnitude(int64_t value) { return value < 0 ? wrapping_product(value, -1) : value; }

}  // namespace warpglass::address
