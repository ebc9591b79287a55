#include <fmt/core.h>

#include "core/sim/instructions/collective.h"
#include "core/sim/instructions/conversion.h"
#include "core/sim/instructions/load_store.h"
#include "core/sim/instructions/matrix_product.h"

namespace warpglass::sim {
namespace {

constexpr uint32_t kTile = 8;  ///< Rows of a tile; four lanes share each.
constexpr uint32_t kTileRowBytes = 16;

/// Calls `visit(lane, half, row's lane, byte in the row)` for each 16-bit element of one 8 by 8 matrix.
template <typename Visit>
void for_each_element(const Context& context, const Op& op, const Piece& piece, uint32_t matrix,
                      Visit visit) {
  const bool transposes = op.as<MatrixMove>().transposes;
  for_each_bit(context.active, [&](uint32_t lane) {
    for (uint32_t half = 0; half < 2; ++half) {
      uint32_t row = lane / 4;
      uint32_t column = lane % 4 * 2 + half;
      if (transposes) std::swap(row, column);
      const uint32_t holder = matrix * kTile + row;
      if ((piece.shape->mask >> holder & 1) != 0)
        visit(lane, half, holder, piece.offset(holder) + 2 * column);
    }
  });
}

/// ldmatrix and stmatrix: eight lanes give the rows of each matrix, and all lanes hold its elements.
const Op* run_matrix_move(Context& context, const Op& op) {
  const uint32_t matrices = op.as<MatrixMove>().matrices;
  const LaneMask addressing = context.active & kAllLanes >> (kWarpSize - matrices * kTile);
  Pieces pieces;
  if (addressing != 0) locate(context, op, op.access, op.sources[0], addressing, pieces);
  issue(context, op.access, pieces);
  for (uint32_t matrix = 0; op.moves_data && matrix < matrices; ++matrix) {
    Lanes values{};
    for (const Piece& piece : pieces) {
      for_each_element(
          context, op, piece, matrix, [&](uint32_t lane, uint32_t half, uint32_t holder, uint64_t offset) {
            if (!op.results.empty()) {
              values[lane] |= read_bytes(bytes_to_read(context, piece, holder, offset), 2) << 16 * half;
            } else if (std::byte* to = bytes_to_write(context, piece, holder, offset, 2)) {
              write_bytes(to, context.lane(op.sources[1 + matrix], lane) >> 16 * half, 2);
            }
          });
    }
    if (!op.results.empty()) context.set_lanes(op.results[matrix], values, op);
  }
  return op.next();
}

/// Turing checks the addresses of the lanes that ldmatrix does not use too.
const Op* run_matrix_instruction(Context& context, const Op& op) {
  if (context.grid.device.compute_capability < 80) {
    Pieces pieces;
    locate(context, op, pieces);
  }
  return run_matrix_move(context, op);
}

void converge_whole_warp(Decoder& in) {
  in.ignore({"sync", "aligned"});
  in.branch_around_if_guarded();
  emit_convergence(in, in.out.constant(kAllLanes), true);
}

void decode_matrix_move(Decoder& in, bool is_load) {
  converge_whole_warp(in);
  in.ignore({"m8n8"});
  const auto elements = in.elements(is_load ? 0 : 1);
  const auto count = in.take_one_of({"x1", "x2", "x4"});
  if (!count || elements.size() != 1U << *count) in.refuse("it does not have a register for each matrix");
  if (in.type() != Type::b16) in.refuse("only 8 by 8 matrices of 16-bit elements are supported");
  Access access{.space = in.take_space(), .banking = events::Banking::rows, .width = kTileRowBytes};
  const auto [base, offset] = in.address(is_load ? 1 : 0, access.space);
  access.offset = offset;
  access.operation = is_load ? events::Operation::load : events::Operation::store;
  std::vector<Operand> results;
  std::vector<Operand> sources{base};
  for (const ptx::Operand& element : elements) {
    is_load ? results.push_back(in.result(element)) : sources.push_back(in.source(element, Type::b32));
  }
  const MatrixMove move{static_cast<uint8_t>(elements.size()), in.take("trans")};
  emit_access(in.out, run_matrix_instruction, access, results, sources, events::Form::matrix).payload = move;
}

/// wmma.load and wmma.store. NVIDIA does not document fragments; these follow the 8-row tiles that the ISA
/// gives for mma, with a request for each tile unless ldmatrix can load them.
class Fragment {
 public:
  Fragment(Decoder& in, bool is_load)
      : in_(in), out_(in.out), is_load_(is_load), size_(ptx::bytes_of(in.type())) {
    constexpr std::array<std::array<uint32_t, 3>, 5> kShapes{
        {{16, 16, 16}, {8, 32, 16}, {32, 8, 16}, {16, 16, 8}, {8, 8, 4}}};
    const auto shape = in.take_one_of({"m16n16k16", "m8n32k16", "m32n8k16", "m16n16k8", "m8n8k4"});
    const auto role = in.take_one_of({"a", "b", "c", "d"});
    if (!shape || !role || size_ > 8) in.refuse("its shape is not supported");
    const auto [m, n, k] = kShapes[*shape];
    is_accumulator_ = *role >= 2;
    rows_ = *role == 1 ? k : m;
    columns_ = *role == 0 ? k : n;
    is_row_major_ = in.take_one_of({"row", "col"}) == 0U;
    access_.space = in.take_space();
    // ldmatrix can transpose only 16-bit elements.
    const bool lies_along_k = is_row_major_ == (*role == 0);
    uses_ldmatrix_ = access_.space == ptx::Space::shared && (size_ == 2 || (size_ == 1 && lies_along_k));
    const auto [base, offset] = in.address(is_load ? 1 : 0, access_.space);
    start_ = emit_add(out_, base, out_.constant(offset));
    const Operand stride =
        in.operand_count() > 2 ? in.source(2, Type::u32) : out_.constant(is_row_major_ ? columns_ : rows_);
    stride_ = out_.temporary(64);
    emit_extend(out_, stride_, stride, Type::u32);
    for (const ptx::Operand& element : in.elements(is_load ? 0 : 1)) {
      registers_.push_back(is_load ? in.result(element) : in.source(element, Type::b64));
    }
  }

  void emit() {
    if (is_accumulator_) return emit_accumulator();
    if (!is_load_) in_.refuse("only accumulators can be stored");
    const auto [outers, inners] = is_row_major_ ? std::pair{rows_, columns_} : std::pair{columns_, rows_};
    const bool has_whole_tiles = outers >= kTile && inners * size_ >= kTileRowBytes;
    uses_ldmatrix_&& has_whole_tiles ? emit_matrix_loads(outers, inners) : emit_tile_loads(outers, inners);
    for (size_t spare = used_; spare < registers_.size(); ++spare)
      emit_move(out_, registers_[spare], registers_[spare % used_]);
  }

 private:
  /// The address of each lane's element, given lane / 4 and lane % 4 their steps along and across rows.
  Operand address_of(uint32_t outer, uint32_t inner, bool quad_is_outer, uint32_t step) {
    const LaneHandler handler =
        lanewise<uint32_t, uint32_t, uint32_t>([](uint32_t lane, uint32_t by_quad, uint32_t within_quad) {
          return lane / 4 * by_quad + lane % 4 * within_quad;
        });
    const Operand lane = decode_special_register(in_, "%laneid");
    const auto index = [&](uint32_t first, bool by_quad) {
      const Operand own = emit_temporary(
          out_, handler, 64, {lane, out_.constant(by_quad ? 1 : 0), out_.constant(by_quad ? 0 : step)});
      return emit_add(out_, own, out_.constant(first));
    };
    const Operand element = out_.temporary(64);
    emit_multiply_add(out_, element, index(outer, quad_is_outer), stride_, index(inner, !quad_is_outer));
    return emit_multiply_add(out_, out_.temporary(64), element, out_.constant(size_), start_).results[0];
  }

  void move(Operand address, std::vector<Operand> data, uint32_t width) {
    access_.width = width;
    if (is_load_) {
      emit_load(out_, access_, address, std::move(data),
                is_accumulator_ || access_.space == ptx::Space::shared ? events::Form::plain
                                                                       : events::Form::matrix);
    } else {
      emit_store(out_, access_, address, std::move(data));
    }
  }

  Operand next_register() {
    if (used_ == registers_.size()) in_.refuse("it has too few registers");
    return registers_[used_++];
  }

  /// Each lane addresses one row of one tile. Turing's wmma loads two tiles at a time.
  void emit_matrix_loads(uint32_t outers, uint32_t inners) {
    const LaneHandler offset_of_row = lanewise<uint32_t, uint32_t, uint32_t, uint32_t>(
        [](uint32_t lane, uint32_t first_row, uint32_t rows, uint32_t pitch) {
          const uint32_t row = first_row + lane;
          return row % rows * pitch + row / rows * kTileRowBytes;
        });
    const Operand lane = decode_special_register(in_, "%laneid");
    const Operand pitch =
        emit_multiply_add(out_, out_.temporary(64), stride_, out_.constant(size_), out_.constant(0))
            .results[0];
    const uint32_t tiles = outers / kTile * (inners * size_ / kTileRowBytes);
    const uint32_t at_once = std::min(tiles, out_.capability >= 80 ? 4U : 2U);
    for (uint32_t first = 0; first < tiles; first += at_once) {
      const Operand offset = emit_temporary(
          out_, offset_of_row, 64, {lane, out_.constant(first * kTile), out_.constant(outers), pitch});
      std::vector<Operand> results(at_once);
      for (Operand& result : results) result = next_register();
      const Access access{.space = access_.space, .banking = events::Banking::rows, .width = kTileRowBytes};
      emit_access(out_, run_matrix_move, access, results, {emit_add(out_, start_, offset)},
                  events::Form::matrix)
          .payload = MatrixMove{static_cast<uint8_t>(at_once), false};
    }
  }

  void emit_tile_loads(uint32_t outers, uint32_t inners) {
    const uint32_t count = std::clamp(4 / size_, 1U, inners / 4);
    const bool quad_is_outer = outers >= kTile;
    for (uint32_t inner = 0; inner < inners; inner += quad_is_outer ? 4 * count : kTile) {
      for (uint32_t outer = 0; outer < outers; outer += kTile) {
        // Narrow tiles of bytes outnumber the registers. A product of those is not computed.
        const Operand result = used_ < registers_.size() ? next_register() : out_.temporary(32);
        move(address_of(outer, inner, quad_is_outer, count), {result}, count * size_);
      }
    }
  }

  void emit_accumulator() {
    for (uint32_t column = 0; column < columns_; column += kTile) {
      for (uint32_t row = 0; row < rows_; row += kTile) {
        const Operand first = next_register();
        std::vector<Operand> pair{first, size_ == 2 ? first : next_register()};
        if (size_ == 2)
          pair = is_load_ ? std::vector{out_.temporary(16), out_.temporary(16)}
                          : std::vector{first, emit_shift_down(out_, first, 16)};
        if (is_row_major_) {
          move(address_of(row, column, true, 2), pair, 2 * size_);
        } else {
          for (uint32_t half = 0; half < 2; ++half)
            move(address_of(column + half, row, false, 2), {pair[half]}, size_);
        }
        if (size_ == 2 && is_load_) emit_pack(out_, first, pair, 16);
      }
    }
  }

  Decoder& in_;
  Emitter& out_;
  bool is_load_;
  uint32_t size_;
  bool is_accumulator_ = false;
  bool is_row_major_ = true;
  bool uses_ldmatrix_ = false;
  uint32_t rows_ = 0;
  uint32_t columns_ = 0;
  Access access_;
  Operand start_;
  Operand stride_;
  std::vector<Operand> registers_;
  size_t used_ = 0;
};

/// Converges the warp, accepts any modifiers, and returns the registers of the result.
std::vector<Operand> start_warp_op(Decoder& in) {
  converge_whole_warp(in);
  in.ignore({"*"});
  std::vector<Operand> results;
  for (const ptx::Operand& element : in.elements(0)) results.push_back(in.result(element));
  return results;
}

/// Emits an op with no handler. It is counted and timed, and refuses the kernel if the slice needs its
/// result.
void decode_uncomputed(Decoder& in) {
  Emitter& out = in.out;
  const std::vector<Operand> results = start_warp_op(in);
  std::vector<Operand> sources;
  for (size_t index = 1; index < in.operand_count(); ++index) {
    for (const ptx::Operand& element : in.elements(index)) {
      if (element.kind != ptx::Operand::Kind::reg) continue;
      sources.push_back(in.source(element, in.is_predicate(element) ? Type::pred : Type::b64));
    }
  }
  const std::string why = fmt::format(
      "the result of '{}' is needed, for an address, a branch, a dump or a whole program, and this form is "
      "not computed",
      in.instruction.spelling());
  const uint32_t text = out.add_text(out.where() + ": " + refusal_text(out.launch.kernel.name, why));
  IrOp& op = out.emit(Op::Kind::compute, nullptr, results, sources);
  op.payload = Refusal{text};
  op.carries = Carries::none;
}

void decode_product(Decoder& in, const MatrixProduct& product) {
  const std::vector<Operand> results = start_warp_op(in);
  std::vector<Operand> sources;
  for (size_t index = 1; index < in.operand_count(); ++index) {
    for (const ptx::Operand& element : in.elements(index)) sources.push_back(in.source(element, Type::b64));
  }
  IrOp& op = in.out.emit(Op::Kind::compute, run_matrix_product, results, sources);
  op.payload = product;
  op.carries = Carries::none;
}

}  // namespace

std::optional<Pipe> decode_matrix(Decoder& in) {
  if (in.is("ldmatrix") || in.is("stmatrix")) {
    decode_matrix_move(in, in.is("ldmatrix"));
  } else if (const auto access = in.is("wmma") ? in.take_one_of({"load", "store"}) : std::nullopt) {
    converge_whole_warp(in);
    Fragment(in, *access == 0).emit();
  } else if (in.is("wgmma") && !in.instruction.has("mma_async")) {
    in.ignore({"*"});
  } else if (const auto product =
                 in.is("mma") || in.is("wmma") ? matrix_product_of(in.instruction) : std::nullopt) {
    decode_product(in, *product);
  } else if (in.is("mma") || in.is("wmma") || in.is("wgmma") || in.is("movmatrix")) {
    if (in.is("wgmma"))
      in.out.warn("wgmma reads shared memory through descriptors, and those reads are not counted");
    decode_uncomputed(in);
  } else {
    return std::nullopt;
  }
  const bool is_product = in.is("mma") || in.is("wgmma") || in.instruction.has("mma");
  return is_product ? Pipe::tensor : Pipe::load_store;
}

}  // namespace warpglass::sim
