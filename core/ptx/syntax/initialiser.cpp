#include "core/ptx/syntax/initialiser.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/ptx/limits.h"
#include "core/ptx/syntax/constants.h"

namespace warpglass::ptx::syntax {
namespace {

uint64_t rounded_up(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

class InitialiserReader {
 public:
  InitialiserReader(Context& context, Variable& variable)
      : context_(context), lexer_(context.lexer), variable_(variable), width_(bytes_of(variable.type)) {}

  /// Returns the offset after the last value read.
  uint64_t read(std::span<const uint64_t> extents, uint64_t start) {
    if (!lexer_.accept("{")) {
      read_scalar(start);
      return start + width_;
    }
    if (extents.size() == 1) lexer_.fail(fmt::format("too many braces in the value of {}", variable_.name));
    uint64_t next = start;
    while (!lexer_.at("}")) {
      const bool is_row = lexer_.at("{");
      if (is_row) next = rounded_up(next, extents[1]);
      if (extents[0] != 0 && next >= start + extents[0]) {
        lexer_.fail(fmt::format("too many values for {}", variable_.name));
      }
      if (next > kMaxVariableBytes) fail_too_large();
      const uint64_t end = read(extents.subspan(1), next);
      next = is_row ? next + extents[1] : end;
      if (!lexer_.accept(",")) break;
    }
    lexer_.expect("}");
    return next;
  }

 private:
  [[noreturn]] void fail_too_large() const {
    lexer_.fail(fmt::format("initialisers are larger than the limit of {} MiB", kMaxInitialBytes >> 20));
  }

  void read_scalar(uint64_t offset) {
    if (!at_constant(lexer_)) return read_address(offset, std::nullopt);
    const Constant value = read_constant(lexer_);
    if (!lexer_.accept("(")) return store(offset, bits_of(value));

    const int shift = std::countr_zero(value.bits);
    if (!value.is_integer() || shift == 64 || shift % 8 != 0 || value.bits >> shift != 0xFF) {
      lexer_.fail("a mask must select one byte, as 0xFF00 does");
    }
    if (at_constant(lexer_)) {
      store(offset, (static_cast<uint64_t>(read_integer(lexer_)) & value.bits) >> shift);
    } else {
      read_address(offset, shift / 8);
    }
    lexer_.expect(")");
  }

  uint64_t bits_of(const Constant& value) const {
    const Type type = variable_.type;
    if (value.is_integer() && type != Type::f32 && type != Type::f64) return value.bits;
    if (value.kind == Operand::Kind::float32 && width_ == 4) return value.bits;
    if (width_ == 4) return std::bit_cast<uint32_t>(static_cast<float>(value.real()));
    if (width_ != 8) lexer_.fail(fmt::format("a .{} cannot hold a floating-point number", name_of(type)));
    return std::bit_cast<uint64_t>(value.real());
  }

  void read_address(uint64_t offset, std::optional<uint8_t> byte) {
    std::string_view name = lexer_.expect(Token::Kind::word, "a value").text;
    const bool generic = name == "generic" && lexer_.accept("(");
    if (generic) name = lexer_.expect(Token::Kind::word, "a variable").text;
    uint64_t addend = read_offset(lexer_);
    if (generic) lexer_.expect(")");
    addend += read_offset(lexer_);

    const auto& names =
        context_.function_statics.contains(name) ? context_.function_statics : context_.globals;
    const auto found = names.find(name);
    if (found == names.end()) lexer_.fail(fmt::format("{} is not declared", name));
    const Operand target{
        .kind = found->second.kind, .index = found->second.index, .value = static_cast<int64_t>(addend)};
    store(offset, 0);
    if (byte || width_ >= 8) {
      variable_.relocations.push_back({offset, target, byte, generic});
      return;
    }
    for (uint32_t i = 0; i < width_; ++i) {
      variable_.relocations.push_back({offset + i, target, static_cast<uint8_t>(i), generic});
    }
  }

  void store(uint64_t offset, uint64_t bits) {
    std::vector<uint8_t>& bytes = variable_.initial;
    const uint64_t growth = offset + width_ - bytes.size();
    if (growth > kMaxInitialBytes - context_.initial_bytes) fail_too_large();
    context_.initial_bytes += growth;
    bytes.resize(offset + width_);
    for (uint32_t i = 0; i < std::min(width_, 8U); ++i)
      bytes[offset + i] = static_cast<uint8_t>(bits >> (8 * i));
  }

  Context& context_;
  Lexer& lexer_;
  Variable& variable_;
  uint32_t width_;
};

}  // namespace

void read_initialiser(Context& context, Variable& variable, std::span<const uint64_t> extents) {
  if (variable.type == Type::opaque) return context.lexer.skip_braces();  // a sampler's settings
  const uint64_t end = InitialiserReader(context, variable).read(extents, 0);
  if (variable.bytes == 0) variable.bytes = rounded_up(end, extents[1]);
  if (variable.bytes > kMaxVariableBytes) {
    context.lexer.fail(
        fmt::format("{} is larger than the limit of {} bytes", variable.name, kMaxVariableBytes));
  }
}

}  // namespace warpglass::ptx::syntax
