#include "core/launch/fill.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/integer.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <cmath>
#include <cstring>
#include <random>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace warpglass::launch {
namespace {

// The standard fixes this engine's output but not that of its distributions, so those are not used.
using Engine = boost::random::mt19937_64;  // the standard's numbers, in half the time

Engine engine_for(const BufferSpec& spec) {
  std::vector<uint32_t> words = {static_cast<uint32_t>(spec.seed), static_cast<uint32_t>(spec.seed >> 32)};
  for (const char c : spec.name) words.push_back(static_cast<unsigned char>(c));
  std::seed_seq seeds(words.begin(), words.end());
  return Engine(seeds);
}

uint64_t draw_up_to(Engine& engine, uint64_t maximum) {
  const uint64_t drawn = engine();
  return static_cast<uint64_t>((__uint128_t{maximum} * drawn + drawn) >> 64);
}

template <size_t Size>
void fill_with(auto next, std::span<std::byte> bytes) {
  // Not in bytes, since storing those could change the generator, as far as the compiler knows.
  using Bits = typename boost::uint_t<8 * Size>::exact;
  std::array<Bits, 512> some;
  for (uint64_t first = 0, end = bytes.size() / Size; first < end; first += some.size()) {
    const size_t count = std::min(some.size(), end - first);
    for (size_t i = 0; i < count; ++i) some[i] = static_cast<Bits>(next(first + i));
    std::memcpy(&bytes[first * Size], some.data(), count * Size);
  }
}

/// A fill from a function of the element's index, which starts afresh each time that the fill runs.
template <typename Generator>
Fill each_element(const Element& type, const Generator& generator) {
  return [size = type.bytes, generator](std::span<std::byte> bytes) {
    if (size == 1) fill_with<1>(generator, bytes);
    if (size == 2) fill_with<2>(generator, bytes);
    if (size == 4) fill_with<4>(generator, bytes);
    if (size == 8) fill_with<8>(generator, bytes);
  };
}

std::string or_else(const std::string& text, const std::string& fallback) {
  return text.empty() ? fallback : text;
}

Fill iota(const BufferSpec& spec, const Element& type) {
  if (type.is_floating()) {
    const double first = real_from(or_else(spec.min, "0"));
    const double step = real_from(or_else(spec.step, "1"));
    return each_element(type,
                        [=](uint64_t i) { return encode_real(first + step * static_cast<double>(i), type); });
  }
  const uint64_t first = encode(or_else(spec.min, "0"), type);
  const uint64_t step = encode(or_else(spec.step, "1"), element_named("i64"));
  const uint64_t mask = type.kind == Element::Kind::boolean ? 1 : ~uint64_t{0};
  return each_element(type, [=](uint64_t i) { return (first + step * i) & mask; });
}

Fill random(const BufferSpec& spec, const Element& type, uint64_t count) {
  const std::string min = or_else(spec.min, "0");
  // By default an integer is a valid index into a buffer as long as its own.
  const std::string max = or_else(
      spec.max,
      type.is_floating() ? "1" : std::to_string(std::min(type.maximum(), std::max<uint64_t>(count, 1) - 1)));
  const uint64_t minimum = encode(min, type);
  const uint64_t maximum = encode(max, type);
  const auto bad_bounds = [&] {
    return InputError(fmt::format("cannot generate random numbers from {} to {}", min, max));
  };
  if (type.is_floating()) {
    const double from = real_from(min);
    const double width = real_from(max) - from;
    if (!std::isfinite(width) || width < 0) throw bad_bounds();
    return each_element(type, [=, engine = engine_for(spec)](uint64_t) mutable {
      return encode_real(from + width * 0x1p-53 * static_cast<double>(engine() >> 11), type);
    });
  }
  const bool is_signed = type.kind == Element::Kind::signed_integer;
  if (is_signed ? static_cast<int64_t>(minimum) > static_cast<int64_t>(maximum) : minimum > maximum)
    throw bad_bounds();
  return each_element(type, [=, engine = engine_for(spec)](uint64_t) mutable {
    return minimum + draw_up_to(engine, maximum - minimum);
  });
}

Fill permutation(const BufferSpec& spec, const Element& type, uint64_t count) {
  if (!type.is_floating() && count > 0 && count - 1 > type.maximum()) {
    throw InputError(fmt::format("a permutation of {} elements does not fit {}", count, type.name));
  }
  return [spec, size = type.bytes, in_order = iota(spec, type)](std::span<std::byte> bytes) {
    in_order(bytes);
    Engine engine = engine_for(spec);
    for (uint64_t i = 1; i < bytes.size() / size; ++i) {
      const uint64_t other = draw_up_to(engine, i);
      if (other != i) std::swap_ranges(&bytes[i * size], &bytes[i * size] + size, &bytes[other * size]);
    }
  };
}

}  // namespace

Fill make_fill(const BufferSpec& spec, const Element& type, uint64_t count) {
  const std::string fill = lower_case(spec.fill);
  if ((!spec.max.empty() && fill != "random") || (!spec.step.empty() && fill != "iota") ||
      (!spec.min.empty() && fill != "random" && fill != "iota")) {
    throw InputError(
        "a random fill takes min and max, an iota takes min and step, and other fills take none of these");
  }
  if (fill.empty() || fill == "zeros") return {};
  if (fill == "iota") return iota(spec, type);
  if (fill == "random") return random(spec, type, count);
  if (fill == "permutation") return permutation(spec, type, count);
  if (!is_number(fill)) {
    throw InputError(
        fmt::format("unknown fill '{}'; give zeros, iota, random, permutation or a number", spec.fill));
  }
  const uint64_t bits = encode(fill, type);
  return bits == 0 ? Fill{} : each_element(type, [bits](uint64_t) { return bits; });
}

}  // namespace warpglass::launch
