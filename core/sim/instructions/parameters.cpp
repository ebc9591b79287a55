#include "core/sim/instructions/parameters.h"

#include <algorithm>

#include "core/sim/instructions/load_store.h"

namespace warpglass::sim {
namespace {

void emit_constant(Decoder& in, Operand result, uint64_t offset, uint32_t size) {
  const uint64_t bits = read_bytes(&in.out.launch.parameters.at(offset), size);
  emit_move(in.out, result, in.out.constant(ptx::is_signed(in.type()) ? sign_extend(bits, 8 * size) : bits));
}

void emit_insertion(Emitter& out, Operand word, Operand value, uint64_t byte, uint32_t size) {
  if (size == 4) {
    const auto halves =
        byte == 0 ? std::array{value, emit_shift_down(out, word, 32)} : std::array{word, value};
    return emit_pack(out, word, halves, 32);
  }
  const LaneHandler insert = lanewise<uint64_t, uint64_t, uint32_t, uint64_t>(
      [](uint64_t into, uint64_t field, uint32_t at, uint64_t mask) {
        return (into & ~mask) | (field << at & mask);
      });
  const Operand mask = out.constant(low_bits(~uint64_t{0}, 8 * size) << 8 * byte);
  emit_lanewise(out, insert, word, {word, value, out.constant(8 * byte), mask}).carries = Carries::any;
}

}  // namespace

bool decode_named_parameter(Decoder& in, const ptx::Operand& address, std::span<const Operand> data,
                            bool is_load) {
  Emitter& out = in.out;
  if (address.kind != ptx::Operand::Kind::address || address.items[0].kind != ptx::Operand::Kind::variable)
    return false;
  const ptx::Function& function = *out.current->function;
  const uint32_t variable = address.items[0].index;
  const ptx::Variable& declared = function.variables[variable];
  const uint32_t size = bits_of(in.type()) / 8;
  auto offset = static_cast<uint64_t>(address.value) + address.items[0].value;
  if (declared.space != ptx::Space::param || declared.reg || offset > declared.bytes ||
      data.size() * size > declared.bytes - offset || offset % size != 0) {
    in.refuse("it is misaligned, or reaches outside '" + declared.name + "'");
  }

  const size_t position = std::ranges::find(function.parameters, variable) - function.parameters.begin();
  const bool is_argument_of_kernel = function.is_kernel && position < function.parameters.size();
  if (is_argument_of_kernel && !is_load) in.refuse("a kernel's parameters are read-only");
  for (Operand element : data) {
    if (is_argument_of_kernel) {
      emit_constant(in, element, out.launch.kernel.parameters[position].offset + offset, size);
    } else if (const Operand word = out.words_of(*out.current, variable)[offset / 8]; is_load) {
      emit_extend(out, element, emit_shift_down(out, word, offset % 8 * 8), in.type());
    } else if (size == 8 || size == declared.bytes || (offset == 0 && !declared.is_array)) {
      emit_move(out, word, element);
    } else {
      emit_insertion(out, word, element, offset % 8, size);
    }
    offset += size;
  }
  return true;
}

}  // namespace warpglass::sim
