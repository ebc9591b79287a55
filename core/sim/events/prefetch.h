#pragma once

#include <cstddef>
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

template <typename T>
void fetch_all_ahead(std::span<const T> items) {
  const auto bytes = std::as_bytes(items);
  for (size_t offset = 0; offset < bytes.size(); offset += kHostLineBytes) fetch_ahead(&bytes[offset]);
  if (!bytes.empty()) fetch_ahead(&bytes.back());
}

}  // namespace warpglass::events
