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

template <typename T>
void fetch_all_ahead(std::span<const T> items) {
  constexpr size_t kHostLineBytes = 64;
  const auto bytes = std::as_bytes(items);
  for (size_t offset = 0; offset < bytes.size(); offset += kHostLineBytes) fetch_ahead(&bytes[offset]);
}

/// Visits a list that has left the host's cache. The hardware prefetcher stops at each page boundary.
template <typename T>
void for_each_fetched(std::span<T> items, auto visit) {
  constexpr size_t kItemsAhead = 32;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i + kItemsAhead < items.size()) fetch_ahead(&items[i + kItemsAhead]);
    visit(items[i]);
  }
}

}  // namespace warpglass::events
