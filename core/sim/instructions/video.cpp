// The scalar video instructions: an operation on a byte, a half or a word of each source, whose result is
// combined with a third source or merged into it.
#include <algorithm>
#include <array>
#include <bit>

#include "core/sim/instructions/arithmetic.h"

namespace warpglass::sim {
namespace {

struct alignas(8) Video {
  enum Operation : uint8_t { add, sub, absdiff, min, max, shl, shr, set, mad };
  enum Secondary : uint8_t { sum, minimum, greatest, none };

  /// A field of a 32-bit register.
  struct Part {
    uint8_t first_byte : 2 = 0;
    uint8_t bytes : 3 = 4;
    bool is_signed : 1 = false;
    uint8_t unused : 2 = 0;  ///< So that every bit has a value.

    uint32_t bits() const { return 8U * bytes; }
    int64_t of(uint32_t word) const {
      word >>= 8 * first_byte;
      return is_signed ? sign_extend(word, bits()) : static_cast<int64_t>(low_bits(word, bits()));
    }
  };

  uint8_t operation = add;
  uint8_t secondary = none;
  std::array<Part, 3> parts{};  ///< The result, then the two sources.
  /// For `set`, whether it holds for less, equal and greater; for a shift, whether it wraps; for `mad`, the
  /// bits by which it is scaled down.
  uint8_t setting = 0;
  bool saturates = false;
  bool adds_one = false;
};

__extension__ using Exact = __int128;

Exact operate(Exact a, Exact b, uint32_t c, const Video& how) {
  const auto shift = static_cast<int>(how.setting != 0 ? b & 31 : std::min<Exact>(b, 32));
  switch (how.operation) {
    case Video::add: return a + b;
    case Video::sub: return a - b;
    case Video::absdiff: return std::max(a, b) - std::min(a, b);
    case Video::min: return std::min(a, b);
    case Video::max: return std::max(a, b);
    case Video::shl: return a << shift;
    case Video::shr: return a >> shift;
    case Video::set: return how.setting >> (a < b ? 0 : a == b ? 1 : 2) & 1;
    default:
      return (a * b + Video::Part{.is_signed = how.parts[0].is_signed}.of(c) + (how.adds_one ? 1 : 0)) >>
             how.setting;
  }
}

uint64_t compute_video(uint32_t a, uint32_t b, uint32_t c, const Video& how) {
  const Video::Part result = how.parts[0];
  Exact value = operate(how.parts[1].of(a), how.parts[2].of(b), c, how);
  if (how.saturates) {
    const Exact minimum = result.is_signed ? -(Exact{1} << (result.bits() - 1)) : 0;
    value = std::clamp(value, minimum, minimum + (Exact{1} << result.bits()) - 1);
  }
  if (how.secondary != Video::none) {
    const Exact third = result.of(c);
    return static_cast<uint64_t>(
        std::array{value + third, std::min(value, third), std::max(value, third)}[how.secondary]);
  }
  const uint64_t field = low_bits(~uint64_t{0}, result.bits()) << 8 * result.first_byte;
  return (c & ~field) | (static_cast<uint64_t>(value) << 8 * result.first_byte & field);
}

/// The register of an operand such as `r.b2` or `r.h1`, whose selector goes into `part`.
const ptx::Operand& selected(Decoder& in, size_t index, Video::Part& part) {
  const ptx::Operand& given = in.operand(index);
  if (given.kind != ptx::Operand::Kind::unknown || given.items.size() != 1) return given;
  constexpr std::array<std::string_view, 6> kSelectors{".b0", ".b1", ".b2", ".b3", ".h0", ".h1"};
  const auto* found = std::ranges::find_if(kSelectors, [&](auto name) { return given.name.ends_with(name); });
  if (found == kSelectors.end()) return given;
  const auto number = static_cast<uint8_t>(found - kSelectors.begin());
  part.bytes = number < 4 ? 1 : 2;
  part.first_byte = number % 4 * part.bytes;
  return given.items.front();
}

void take_setting(Decoder& in, Video& how) {
  if (how.operation == Video::set) {
    const auto comparison = in.take_one_of({"lt", "eq", "le", "gt", "ne", "ge"});
    if (!comparison) in.refuse("it names no comparison");
    how.setting = *comparison + 1;
  } else if (how.operation == Video::mad) {
    how.setting = in.take("shr7") ? 7 : in.take("shr15") ? 15 : 0;
    how.adds_one = in.take("po");
    how.parts[0].is_signed = how.parts[1].is_signed || how.parts[2].is_signed;
  } else if (how.operation >= Video::shl) {
    how.setting = in.take_one_of({"clamp", "wrap"}).value_or(0);
  }
}

}  // namespace

std::optional<Pipe> decode_scalar_video(Decoder& in) {
  constexpr std::array<std::string_view, 9> kNames{"vadd", "vsub", "vabsdiff", "vmin", "vmax",
                                                   "vshl", "vshr", "vset",     "vmad"};
  const auto* name = std::ranges::find(kNames, in.instruction.opcode);
  if (name == kNames.end()) return std::nullopt;

  Video how{.operation = static_cast<uint8_t>(name - kNames.begin()), .saturates = in.take("sat")};
  const size_t first_typed = how.operation == Video::set ? 1 : 0;
  for (size_t i = first_typed; i < 3; ++i) how.parts[i].is_signed = ptx::is_signed(in.type(i - first_typed));
  take_setting(in, how);
  if (how.operation != Video::mad)
    how.secondary = in.take_one_of({"add", "min", "max"}).value_or(Video::none);

  const Operand result = in.result(selected(in, 0, how.parts[0]));
  const Operand a = in.source(selected(in, 1, how.parts[1]), Type::b32);
  const Operand b = in.source(selected(in, 2, how.parts[2]), Type::b32);
  const bool has_third =
      how.operation == Video::mad || how.secondary != Video::none || how.parts[0].bytes != 4;
  const Operand c = has_third ? in.source(3, Type::b32) : in.out.constant(0);
  const LaneHandler handler = lanewise<uint32_t, uint32_t, uint32_t, uint64_t>(
      [](uint32_t x, uint32_t y, uint32_t z, uint64_t packed) {
        return compute_video(x, y, z, std::bit_cast<Video>(packed));
      });
  emit_lanewise(in.out, handler, result, {a, b, c, in.out.constant(std::bit_cast<uint64_t>(how))});
  return Pipe::integer;
}

}  // namespace warpglass::sim
