#include "core/address/print.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace warpglass::address {
namespace {

constexpr std::string_view kEllipsis = "...";

/// Operator precedence, which decides where an expression needs parentheses.
enum class Binding { loose, sum, division, product, single };

struct Text {
  std::string text;
  Binding binding = Binding::single;

  std::string at_least(Binding needed) const { return binding >= needed ? text : "(" + text + ")"; }
};

std::string_view sign_of(Op op) {
  switch (op) {
    case Op::shift_left: return "<<";
    case Op::shift_right: return ">>";
    case Op::bit_and: return "&";
    case Op::bit_or: return "|";
    case Op::bit_xor: return "^";
    case Op::less:
    case Op::below: return "<";
    case Op::less_equal:
    case Op::below_equal: return "<=";
    case Op::equal: return "==";
    default: return "!=";
  }
}

class Printer {
 public:
  explicit Printer(const Algebra& algebra) : algebra_(algebra) {}

  Text sum(const Polynomial& value) const {
    std::vector<Text> parts;
    Polynomial rest = value;
    // A row's number times the pitch reads better than that product multiplied out.
    while (const auto pitch = shared_parameter(rest)) {
      const Polynomial rows = rest.factor_of(*pitch);
      rest = rest - rows * Polynomial::of(*pitch);
      parts.push_back({sum(rows).at_least(Binding::product) + "*" + algebra_[*pitch].name, Binding::product});
    }
    std::vector<Term> terms = rest.terms();
    std::ranges::sort(terms, {}, [&](const Term& term) { return std::pair(rank_of(term), term); });
    if (parts.empty() && terms.empty()) return {"0"};
    if (parts.size() == 1 && terms.empty()) return parts[0];
    if (parts.empty() && terms.size() == 1 && terms[0].coefficient > 0) return product(terms[0]);

    std::string text;
    for (const Text& part : parts) text.append(text.empty() ? "" : " + ").append(part.text);
    for (const Term& term : terms) {
      if (text.size() > kMaxExpressionLength) break;
      if (term.coefficient < 0) text += text.empty() ? "-" : " - ";
      if (term.coefficient > 0 && !text.empty()) text += " + ";
      text += product(term).at_least(text == "-" ? Binding::product : Binding::division);
    }
    return {text, Binding::sum};
  }

  std::string address(const Polynomial& value, uint32_t width) const {
    const auto base = base_of(algebra_, value);
    const Polynomial offset = base ? value - Polynomial::of(*base) : value;
    uint64_t size = std::max(width, 1U);
    for (const Term& term : offset.terms()) size = std::gcd(size, magnitude(term.coefficient));
    const bool factored = size > 1 && offset.terms().size() > 1;
    std::string text =
        factored ? fmt::format("{}*{}", size, sum(offset.multiples_of(size)).at_least(Binding::product))
                 : sum(offset).at_least(base ? Binding::sum : Binding::loose);
    if (!base) return text;
    std::string pointer = atom(*base).at_least(Binding::division);
    if (offset == 0) return pointer;
    return text.starts_with('-') ? pointer + " - " + text.substr(1) : pointer + " + " + text;
  }

 private:
  std::optional<AtomId> shared_parameter(const Polynomial& value) const {
    std::optional<AtomId> best;
    ptrdiff_t maximum = 1;
    for (AtomId id : value.atoms()) {
      if (algebra_[id].op != Op::parameter) continue;
      const auto uses = std::ranges::count_if(
          value.terms(), [&](const Term& term) { return std::ranges::binary_search(term.atoms, id); });
      if (uses > maximum) std::tie(best, maximum) = std::pair(id, uses);
    }
    return best;
  }

  /// Slow-moving terms first, as an index is written; then what is subtracted; the constant last.
  std::tuple<bool, bool, bool, ptrdiff_t, uint64_t, Op, int64_t> rank_of(const Term& term) const {
    const bool has_pitch = term.atoms.size() > 1 && std::ranges::any_of(term.atoms, [&](AtomId id) {
                             return algebra_[id].op == Op::parameter;
                           });
    const Atom* first = term.atoms.empty() ? nullptr : &algebra_[ordered(term).front()];
    const bool is_lone_counter = term.atoms.size() == 1 && first->op == Op::counter;
    return {term.coefficient < 0,
            first == nullptr,
            !has_pitch,
            -std::ssize(term.atoms),
            ~magnitude(term.coefficient),
            first == nullptr || is_lone_counter ? Op::select : first->op,
            first == nullptr ? 0 : -first->detail};
  }

  std::vector<AtomId> ordered(const Term& term) const {
    std::vector<AtomId> atoms = term.atoms;
    std::ranges::sort(atoms, {}, [&](AtomId id) { return std::pair(algebra_[id].op, id); });
    return atoms;
  }

  /// With no sign.
  Text product(const Term& term) const {
    const uint64_t size = magnitude(term.coefficient);
    if (term.atoms.empty()) return {std::to_string(size)};
    if (size == 1 && term.atoms.size() == 1) return atom(term.atoms[0]);
    std::string text = size == 1 ? "" : std::to_string(size);
    for (AtomId id : ordered(term))
      text.append(text.empty() ? "" : "*").append(atom(id).at_least(Binding::product));
    return {text, Binding::product};
  }

  Text load(const Atom& loaded) const {
    const Polynomial& pointer = loaded.args[0];
    const uint32_t width = ptx::bytes_of(loaded.type);
    if (const auto base = base_of(algebra_, pointer)) {
      if (const auto index = (pointer - Polynomial::of(*base)).divided_by(width)) {
        return {fmt::format("{}[{}]", atom(*base).at_least(Binding::single), sum(*index).text)};
      }
    }
    return {fmt::format("*({})", address(pointer, width)), Binding::loose};
  }

  Text atom(AtomId id) const {
    const Atom& self = algebra_[id];
    if (self.args.empty()) return {self.name};
    if (self.op == Op::load) return load(self);
    const Text a = sum(self.args[0]), b = sum(self.args[1]);
    switch (self.op) {
      case Op::quotient:
      case Op::floor_quotient:
        return {a.at_least(Binding::division) + "/" + b.at_least(Binding::single), Binding::division};
      case Op::remainder:
      case Op::modulo:
        return {a.at_least(Binding::division) + "%" + b.at_least(Binding::single), Binding::division};
      case Op::min: return {fmt::format("min({}, {})", a.text, b.text)};
      case Op::max: return {fmt::format("max({}, {})", a.text, b.text)};
      case Op::scaled:
        return {fmt::format("{}*{} >> {}", a.at_least(Binding::product),
                            static_cast<uint64_t>(*self.args[1].constant()), sum(self.args[2]).text),
                Binding::loose};
      case Op::select:
        return {fmt::format("{} ? {} : {}",
                            algebra_.as(self.args[0], Op::select) ? a.at_least(Binding::sum) : a.text,
                            b.at_least(Binding::sum), sum(self.args[2]).at_least(Binding::sum)),
                Binding::loose};
      default: break;
    }
    const Binding needed = self.op >= Op::less ? Binding::sum : Binding::division;
    return {fmt::format("{} {} {}", a.at_least(needed), sign_of(self.op), b.at_least(needed)),
            Binding::loose};
  }

  const Algebra& algebra_;
};

std::string shortened(std::string text) {
  if (text.size() <= kMaxExpressionLength) return text;
  text.resize(kMaxExpressionLength - kEllipsis.size());
  return text.append(kEllipsis);
}

}  // namespace

std::optional<AtomId> base_of(const Algebra& algebra, const Polynomial& address) {
  std::optional<AtomId> likely;
  for (const Term& term : address.terms()) {
    if (term.coefficient != 1 || term.atoms.size() != 1) continue;
    const Atom& atom = algebra[term.atoms[0]];
    if (atom.points_into) return term.atoms[0];
    if (!likely && ptx::bytes_of(atom.type) == 8) likely = term.atoms[0];
  }
  return likely;
}

std::string print(const Algebra& algebra, const Polynomial& value) {
  return shortened(Printer(algebra).sum(value).text);
}

std::string print_address(const Algebra& algebra, const Polynomial& address, uint32_t width) {
  return shortened(Printer(algebra).address(address, width));
}

}  // namespace warpglass::address
