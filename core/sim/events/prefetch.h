#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace warpglass::events {

/// Prefetches an address into the host's cache. GCC drops calls to a function that only prefetches, unless it
/// also contains a volatile statement.
inline void fetch_ahead(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

/// Prefetches for writing, which takes the line from the core that last read it.
inline void fetch_to_write(const void* address) {
#ifdef __x86_64__
  // The builtin gives this instruction only when compiled for one processor.
  asm volatile("prefetchw %0" : : "m"(*static_cast<const char*>(address)));
#else
  fetch_ahead(address);
#endif
}

inline constexpr size_t kHostLineBytes = 64;

/// For memory that starts a line of the host's cache.
inline void fetch_lines_ahead(const void* start, const void* end) {
  for (const auto* at = static_cast<const std::byte*>(start); at < end; at += kHostLineBytes) fetch_ahead(at);
}

template <typename T>
void fetch_all_ahead(std::span<const T> items) {
  const auto* const start = reinterpret_cast<const std::byte*>(items.data());
  fetch_lines_ahead(start - reinterpret_cast<uintptr_t>(start) % kHostLineBytes, start + items.size_bytes());
}

}  // namespace warpglass::events
