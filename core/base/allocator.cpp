#include "core/base/allocator.h"

#include <malloc.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>

namespace warpglass {

// These are the limits that glibc reaches by itself once it has freed a large block.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

}  // namespace warpglass

// Before 2.38, glibc cannot give a freed aligned block to the next request of its size, since it looks for a
// larger one. Each launch's tables would then leave a hole among the report's. So we align plain blocks, and
// keep each one's start just before the aligned part.
void* operator new(size_t size, std::align_val_t alignment) {
  const size_t unit = std::max(static_cast<size_t>(alignment), sizeof(void*));
  auto* const block = static_cast<std::byte*>(::operator new(size + unit));
  auto* const aligned = reinterpret_cast<void**>(block + (unit - reinterpret_cast<uintptr_t>(block) % unit));
  aligned[-1] = block;
  return static_cast<void*>(aligned);
}

void operator delete(void* aligned, std::align_val_t /*alignment*/) noexcept {
  if (aligned != nullptr) ::operator delete(static_cast<void**>(aligned)[-1]);
}

void operator delete(void* aligned, size_t /*size*/, std::align_val_t alignment) noexcept {
  ::operator delete(aligned, alignment);
}
