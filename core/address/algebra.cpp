#include "core/address/algebra.h"

#include <algorithm>
#include <bit>

namespace warpglass::address {
namespace {

constexpr uint64_t kAllBits = ~uint64_t{0};
constexpr uint32_t kHeaviest = 1U << 20;
/// A replacement that would multiply out to more terms than this is abandoned.
constexpr size_t kMaxRewrittenTerms = 256;

uint64_t bounded_product(uint64_t a, uint64_t b) { return b != 0 && a > kUnbounded / b ? kUnbounded : a * b; }
uint64_t bits_up_to(uint64_t largest) { return (uint64_t{1} << std::bit_width(largest)) - 1; }
uint64_t bits_from(int lowest) { return lowest < 64 ? kAllBits << lowest : 0; }

void join(Facts& whole, const Facts& part) {
  whole.variation |= part.variation;
  whole.last_block = std::max(whole.last_block, part.last_block);
  whole.weight = std::min(whole.weight + part.weight, kHeaviest);
}

std::optional<int64_t> compute_division(Op op, int64_t a, int64_t b) {
  if (b == 0) return std::nullopt;
  const int64_t quotient = b == -1 ? wrapping_product(a, -1) : a / b, remainder = b == -1 ? 0 : a % b;
  const bool rounded_up = remainder != 0 && (remainder < 0) != (b < 0);
  if (op == Op::floor_quotient) return rounded_up ? quotient - 1 : quotient;
  if (op == Op::modulo) return rounded_up ? remainder + b : remainder;
  return op == Op::quotient ? quotient : remainder;
}

}  // namespace

const Atom* Algebra::as(const Polynomial& value, Op op) const {
  const auto id = value.atom();
  return id && atoms_[*id].op == op ? &atoms_[*id] : nullptr;
}

Facts Algebra::facts_of(const Polynomial& value) const {
  Facts sum{.largest = 0, .bits = 0};
  for (const Term& term : value.terms()) {
    const auto coefficient = static_cast<uint64_t>(term.coefficient);
    bool is_bounded = term.coefficient > 0;
    uint64_t largest = std::min(coefficient, kUnbounded);
    for (AtomId id : term.atoms) {
      const Facts& facts = atoms_[id].facts;
      join(sum, facts);
      is_bounded &= facts.largest.has_value();
      largest = bounded_product(largest, facts.largest.value_or(0));
    }
    uint64_t bits = bits_from(std::countr_zero(coefficient)) & (is_bounded ? bits_up_to(largest) : kAllBits);
    if (term.atoms.empty()) bits = coefficient;
    if (term.atoms.size() == 1 && std::has_single_bit(coefficient))
      bits &= atoms_[term.atoms[0]].facts.bits * coefficient;

    sum.largest = is_bounded && sum.largest ? std::optional(std::min(*sum.largest + largest, kUnbounded))
                                            : std::nullopt;
    // Bits that two terms share may carry into any higher bit.
    sum.bits |= bits | bits_from(std::countr_zero(sum.bits & bits));
    if (sum.largest) sum.bits &= bits_up_to(*sum.largest);
  }
  return sum;
}

void Algebra::bound(Atom& atom) const {
  Facts& facts = atom.facts;
  if (atom.op >= Op::less && atom.op <= Op::not_equal) facts.largest = 1;
  if (atom.args.size() < 2) return;
  const Facts a = facts_of(atom.args[atom.op == Op::select ? 2 : 0]), b = facts_of(atom.args[1]);
  const int64_t constant = atom.args[1].constant().value_or(0);
  switch (atom.op) {
    case Op::floor_quotient:
    case Op::shift_right:
      if (a.largest)
        facts.largest = constant > 0 && *a.largest < kUnbounded ? *a.largest / constant : *a.largest;
      break;
    case Op::modulo:
      facts.largest = constant > 0 ? std::min<uint64_t>(constant - 1, kUnbounded) : kUnbounded;
      break;
    case Op::remainder: facts.largest = a.largest; break;
    case Op::quotient:
    case Op::shift_left:
      if (a.largest) facts.largest = kUnbounded;  // a divisor is taken to be a size, and so positive
      break;
    case Op::bit_and: facts.bits = a.bits & b.bits; break;
    case Op::bit_or:
    case Op::bit_xor:
    case Op::min:
    case Op::max:
    case Op::select: facts.bits = a.bits | b.bits; break;
    default: break;
  }
  if (!facts.largest && facts.bits >> 63 == 0) facts.largest = std::min(facts.bits, kUnbounded);
}

Polynomial Algebra::add(Atom atom) {
  const auto [entry, is_new] = ids_.try_emplace({atom.op, atom.detail, atom.name, atom.args}, atoms_.size());
  if (is_new) {
    for (const Polynomial& arg : atom.args) join(atom.facts, facts_of(arg));
    bound(atom);
    if (atom.facts.largest) atom.facts.bits &= bits_up_to(*atom.facts.largest);
    atoms_.push_back(std::move(atom));
  }
  return Polynomial::of(entry->second);
}

Polynomial Algebra::rewrite(const Polynomial& value, const Replacer& replace, const Finisher& finish) {
  const auto rewritten = [&](AtomId id) -> std::optional<Polynomial> {
    if (auto replacement = replace(id)) return replacement;
    const Atom& atom = atoms_[id];
    std::vector<Polynomial> args;
    args.reserve(atom.args.size());
    for (const Polynomial& arg : atom.args) args.push_back(rewrite(arg, replace, finish));
    if (args == atom.args) return std::nullopt;
    if (atom.op != Op::load && atom.op != Op::scaled) return apply(atom.op, std::move(args));
    Atom copy = atom;
    copy.args = std::move(args);
    copy.facts.weight = 1;
    if (atom.source != ptx::Space::local) copy.facts.variation &= ~kByAnyThread;  // `add` joins what is left
    return add(std::move(copy));
  };
  std::vector<Term> terms;
  for (const Term& term : value.terms()) {
    Term kept{.coefficient = term.coefficient};
    std::optional<Polynomial> changed;
    for (AtomId id : term.atoms) {
      if (const auto factor = rewritten(id)) {
        changed = changed ? *changed * *factor : *factor;
        if (changed->terms().size() > kMaxRewrittenTerms) {
          return add(
              {.detail = -static_cast<int64_t>(atoms_.size()), .name = "...", .facts = facts_of(value)});
        }
      } else {
        kept.atoms.push_back(id);
      }
    }
    if (!changed) {
      terms.push_back(std::move(kept));
      continue;
    }
    const Polynomial product = *changed * Polynomial(std::vector{std::move(kept)});
    terms.insert(terms.end(), product.terms().begin(), product.terms().end());
  }
  Polynomial sum(std::move(terms));
  return finish ? finish(std::move(sum)) : sum;
}

Polynomial Algebra::substitute(const Polynomial& value, AtomId atom, const Polynomial& replacement) {
  return rewrite(value, [&](AtomId id) { return id == atom ? std::optional(replacement) : std::nullopt; });
}

std::vector<AtomId> Algebra::find_all(const Polynomial& value, Op op) const {
  std::vector<AtomId> found;
  const auto note = [&](AtomId id) {
    if (std::ranges::find(found, id) == found.end()) found.push_back(id);
  };
  for (const Term& term : value.terms()) {
    for (AtomId id : term.atoms) {
      if (atoms_[id].op == op) note(id);
      for (const Polynomial& arg : atoms_[id].args) std::ranges::for_each(find_all(arg, op), note);
    }
  }
  return found;
}

std::optional<int64_t> compute(Op op, std::span<const int64_t> args) {
  const int64_t a = args[0], b = args[1];
  const auto unsigned_a = static_cast<uint64_t>(a), unsigned_b = static_cast<uint64_t>(b);
  switch (op) {
    case Op::scaled:
      return static_cast<int64_t>((__int128_t{a} * unsigned_b) >> std::min<int64_t>(args[2], 127));
    case Op::shift_left: return unsigned_b < 64 ? static_cast<int64_t>(unsigned_a << b) : 0;
    case Op::shift_right: return a >> std::min<uint64_t>(unsigned_b, 63);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::min: return std::min(a, b);
    case Op::max: return std::max(a, b);
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::below: return unsigned_a < unsigned_b;
    case Op::below_equal: return unsigned_a <= unsigned_b;
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::select: return a != 0 ? b : args[2];
    default: return compute_division(op, a, b);
  }
}

}  // namespace warpglass::address
