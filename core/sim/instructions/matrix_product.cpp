#include "core/sim/instructions/matrix_product.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>

#include "core/sim/instructions/float_formats.h"
#include "core/sim/machine/context.h"

// The layouts are those of "Matrix Fragments for mma" in the PTX ISA, which wmma.load in matrix.cpp follows
// too.
namespace warpglass::sim {
namespace {

constexpr std::array kProductTypes{Type::f16, Type::bf16, Type::tf32, Type::f32,  Type::f64,
                                   Type::s8,  Type::u8,   Type::s32,  Type::e4m3, Type::e5m2};
constexpr uint32_t kMaxMatrixElements = 512;
using Matrix = std::array<double, kMaxMatrixElements>;  ///< By rows.

/// A matrix cut into tiles of 8 rows, or columns. Four lanes share each, and hold `run` neighbours apiece.
struct Tiling {
  Type type = Type::f32;
  uint32_t rows = 0;
  uint32_t columns = 0;
  bool by_rows = true;
  bool is_accumulator = false;

  uint32_t element_bits() const { return 8 * ptx::bytes_of(type); }
  uint32_t per_register() const { return std::max(32 / element_bits(), 1U); }
  uint32_t registers() const { return rows * columns / kWarpSize / per_register(); }
  uint32_t run() const { return is_accumulator ? 2 : per_register(); }
  uint32_t outers() const { return by_rows ? rows : columns; }
  uint32_t inners() const { return by_rows ? columns : rows; }

  bool fits(size_t given) const {
    const bool has_whole_tiles =
        outers() >= 8 ? inners() >= 4 * run() : outers() == 4 && inners() == 8 && run() == 1;
    return has_whole_tiles && rows * columns <= kMaxMatrixElements && given >= registers();
  }

  /// Calls `visit(lane, bit, element)` for each element that one register holds.
  template <typename Visit>
  void for_each_in(uint32_t held, const Visit& visit) const {
    const uint32_t tiles_across = std::max(outers() / 8, 1U);
    for (uint32_t part = 0; part < per_register(); ++part) {
      const uint32_t element = held * per_register() + part;
      const uint32_t tile = element / run();
      for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
        uint32_t outer = tile % tiles_across * 8 + lane / 4;
        uint32_t inner = (tile / tiles_across * 4 + lane % 4) * run() + element % run();
        if (outers() < 8) std::swap(outer, inner);
        visit(lane, part * element_bits(), by_rows ? outer * columns + inner : inner * columns + outer);
      }
    }
  }
};

/// Those of D, A, B and C, as the operands come.
std::array<Tiling, 4> tilings_of(const MatrixProduct& form) {
  return {{{form.d_type, form.m, form.n, true, true},
           {form.a_type, form.m, form.k, form.a_by_rows},
           {form.b_type, form.k, form.n, form.b_by_rows},
           {form.c_type, form.m, form.n, true, true}}};
}

Matrix gather(const Context& context, const Tiling& tiling, std::span<const Operand> registers) {
  Matrix matrix{};
  for (uint32_t held = 0; held < tiling.registers(); ++held) {
    Lanes scratch;
    const Lanes& lanes = context.lanes(registers[held], scratch);
    tiling.for_each_in(held, [&](uint32_t lane, uint32_t bit, uint32_t element) {
      const uint64_t bits = low_bits(lanes[lane] >> bit, tiling.element_bits());
      if (is_floating(tiling.type)) {
        // Tensor cores ignore the low 13 bits of a tf32 factor.
        matrix[element] = decode_float(tiling.type == Type::tf32 ? bits >> 13 << 13 : bits, tiling.type);
      } else {
        matrix[element] =
            static_cast<double>(sign_extend(bits, ptx::is_signed(tiling.type) ? tiling.element_bits() : 64));
      }
    });
  }
  return matrix;
}

uint64_t bits_of_sum(double sum, Type type, bool saturates) {
  if (type != Type::s32) return encode_float(sum, type, Rounding::nearest_even, saturates);
  return static_cast<uint32_t>(
      static_cast<int64_t>(saturates ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum));
}

std::optional<MatrixProduct> form_of(const ptx::Instruction& instruction) {
  std::vector<Type> types = instruction.types();
  const size_t type_count = types.size();
  if (instruction.opcode == "wmma" && type_count == 2 && is_floating(types[0]))
    types.insert(types.begin() + 1, 2, Type::f16);
  for (const Type type : types) {
    if (std::ranges::count(kProductTypes, type) == 0 || is_floating(type) != is_floating(types[0]))
      return std::nullopt;
  }
  std::array<uint32_t, 3> shape{};
  std::vector<bool> by_rows;
  size_t others = 0;
  for (const std::string& modifier : instruction.modifiers) {
    constexpr std::array<std::string_view, 5> kPlain{"sync", "aligned", "mma", "rn", "satfinite"};
    if (modifier == "row" || modifier == "col") {
      by_rows.push_back(modifier == "row");
    } else if (std::sscanf(modifier.c_str(), "m%2un%2uk%2u", shape.data(), &shape[1], &shape[2]) != 3) {
      others += std::ranges::count(kPlain, modifier) == 0 ? 1 : 0;
    }
  }
  const auto is_usual = [](uint32_t size) { return std::has_single_bit(size) && size >= 4 && size <= 32; };
  if (types.size() != 4 || by_rows.size() != 2 || others != type_count ||
      !std::ranges::all_of(shape, is_usual))
    return std::nullopt;
  const auto size = [&](size_t which) { return static_cast<uint8_t>(shape[which]); };
  return MatrixProduct{size(0),  size(1),  size(2),    types[0],   types[1],
                       types[2], types[3], by_rows[0], by_rows[1], instruction.has("satfinite")};
}

}  // namespace

// The ISA leaves the order and the rounding of the sum open. Here it is made in doubles, and rounded once.
const Op* run_matrix_product(Context& context, const Op& op) {
  const MatrixProduct& form = op.as<MatrixProduct>();
  const std::array<Tiling, 4> tilings = tilings_of(form);
  const std::span sources(op.sources);
  // A wmma fragment of halves has 8 registers whatever its shape, of which the last ones repeat the first.
  const size_t factors = sources.size() - tilings[3].registers();
  const bool is_padded = factors != tilings[1].registers() + tilings[2].registers();
  const Matrix a = gather(context, tilings[1], sources);
  const Matrix b =
      gather(context, tilings[2], sources.subspan(is_padded ? factors / 2 : tilings[1].registers()));
  Matrix sums = gather(context, tilings[3], sources.subspan(factors));

  const Tiling& result = tilings[0];
  const uint32_t depth = tilings[1].columns;
  for (uint32_t row = 0; row < result.rows; ++row) {
    for (uint32_t k = 0; k < depth; ++k) {
      for (uint32_t column = 0; column < result.columns; ++column) {
        double& sum = sums[row * result.columns + column];
        const double left = a[row * depth + k];
        const double right = b[k * result.columns + column];
        sum = result.type == Type::f64 ? std::fma(left, right, sum) : sum + left * right;
      }
    }
  }
  for (uint32_t held = 0; held < result.registers(); ++held) {
    Lanes lanes{};
    result.for_each_in(held, [&](uint32_t lane, uint32_t bit, uint32_t element) {
      lanes[lane] |= bits_of_sum(sums[element], result.type, form.saturates) << bit;
    });
    context.set_lanes(op.results[held], lanes, op);
  }
  return op.next();
}

std::optional<MatrixProduct> matrix_product_of(const ptx::Instruction& instruction) {
  const std::optional<MatrixProduct> form = form_of(instruction);
  if (!form || instruction.operands.size() != 4) return std::nullopt;
  const std::array<Tiling, 4> tilings = tilings_of(*form);
  const bool is_padded = instruction.opcode == "wmma" && tilings[1].type == Type::f16;
  for (size_t i = 0; i < tilings.size(); ++i) {
    const Tiling& tiling = tilings[i];
    const size_t given = std::max<size_t>(instruction.operands[i].items.size(), 1);
    const size_t expected = is_padded && !tiling.is_accumulator ? 8 : tiling.registers();
    if (!tiling.fits(given) || given != expected || (tiling.is_accumulator && tiling.element_bits() < 16))
      return std::nullopt;
  }
  return form;
}

}  // namespace warpglass::sim
