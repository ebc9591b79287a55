#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

// Compilers turn no portable loop into the one instruction that gathers a comparison's bits.
namespace warpglass::events {

inline constexpr uint32_t kMatchedAtOnce = 16;
using MatchedBytes [[gnu::vector_size(kMatchedAtOnce)]] = int8_t;

/// A bit for each element that equals `wanted`.
inline uint32_t matches(MatchedBytes elements, int8_t wanted) {
#ifdef __x86_64__
  return _mm_movemask_epi8(__m128i(elements == wanted));
#else
  uint32_t bits = 0;
  for (uint32_t i = 0; i < kMatchedAtOnce; ++i) bits |= uint32_t{elements[i] == wanted} << i;
  return bits;
#endif
}

inline uint32_t matches(const std::array<uint32_t, kMatchedAtOnce>& elements, uint32_t wanted) {
#ifdef __x86_64__
  const auto quarter = [&](size_t number) {
    return _mm_cmpeq_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(elements.data()) + number),
                           _mm_set1_epi32(static_cast<int32_t>(wanted)));
  };
  return _mm_movemask_epi8(
      _mm_packs_epi16(_mm_packs_epi32(quarter(0), quarter(1)), _mm_packs_epi32(quarter(2), quarter(3))));
#else
  uint32_t bits = 0;
  for (uint32_t i = 0; i < kMatchedAtOnce; ++i) bits |= uint32_t{elements[i] == wanted} << i;
  return bits;
#endif
}

}  // namespace warpglass::events
