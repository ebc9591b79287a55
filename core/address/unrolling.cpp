#include "core/address/unrolling.h"

#include <algorithm>
#include <set>
#include <utility>

namespace warpglass::address {
namespace {

using Addresses = std::set<std::pair<uint32_t, Polynomial>>;  ///< With their source lines.

/// Whether every address that moves is one of `copies` on its line, evenly spaced over one iteration's step.
bool comes_in_copies(const Addresses& addresses, AtomId counter, int64_t copies) {
  bool any_moves = false;
  for (const auto& [line, address] : addresses) {
    const auto gap = address.factor_of(counter).divided_by(copies);
    if (!gap) return false;
    if (*gap == 0) continue;
    any_moves = true;
    int64_t run = 1;
    for (const Polynomial& step : {*gap, 0 - *gap}) {
      for (Polynomial next = address + step; run < copies && addresses.contains({line, next}); ++run)
        next = next + step;
    }
    if (run < copies) return false;
  }
  return any_moves;
}

std::vector<int64_t> unroll_factors(const Body& body, Symbols& symbols,
                                    const std::vector<LoopAddress>& addresses) {
  std::vector<Addresses> by_loop(body.flow.loops.size());
  for (const LoopAddress& each : addresses) {
    if (each.loop != kNone) by_loop[each.loop].emplace(each.line, each.address);
  }
  std::vector<int64_t> factors(by_loop.size(), 1);
  for (uint32_t loop = 0; loop < by_loop.size(); ++loop) {
    if (body.flow.loops[loop].height != 0) continue;
    const AtomId counter = *symbols.counter(loop).atom();
    for (int64_t copies : {16, 8, 4, 2}) {
      if (factors[loop] == 1 && comes_in_copies(by_loop[loop], counter, copies)) factors[loop] = copies;
    }
  }
  return factors;
}

Polynomial in_source_iterations(Algebra& algebra, const Polynomial& address,
                                const std::vector<int64_t>& factors) {
  const auto rescale = [&](Polynomial sum) {
    for (AtomId id : sum.atoms()) {
      const Atom& atom = algebra[id];
      if ((atom.op != Op::counter && atom.op != Op::completed) || factors[atom.detail] == 1) continue;
      const Polynomial self = Polynomial::of(id), step = sum.factor_of(id);
      const auto smaller = step.factor_of(id) == 0 ? step.divided_by(factors[atom.detail]) : std::nullopt;
      if (smaller) {
        sum = sum + (*smaller - step) * self;
        continue;
      }
      const Polynomial iterations = algebra.apply(Op::floor_quotient, {self, factors[atom.detail]});
      sum = algebra.rewrite(sum,
                            [&](AtomId other) { return other == id ? iterations : Polynomial::of(other); });
    }
    return sum;
  };
  return algebra.rewrite(address, [](AtomId) { return std::nullopt; }, rescale);
}

}  // namespace

void undo_unrolling(const Body& body, Algebra& algebra, Symbols& symbols,
                    std::vector<LoopAddress>& addresses) {
  const std::vector<int64_t> factors = unroll_factors(body, symbols, addresses);
  const bool any_unrolled = std::ranges::any_of(factors, [](int64_t factor) { return factor > 1; });
  for (LoopAddress& each : addresses) {
    if (any_unrolled) each.address = in_source_iterations(algebra, each.address, factors);
    if (each.loop == kNone) continue;
    const Polynomial counter = symbols.counter(each.loop);
    for (AtomId earlier : algebra.find_all(each.address, Op::completed)) {
      Polynomial continued =
          algebra.substitute(each.address, *counter.atom(), counter - Polynomial::of(earlier));
      if (std::ranges::count(algebra.find_all(continued, Op::completed), earlier) == 0)
        each.address = std::move(continued);
    }
  }
}

}  // namespace warpglass::address
