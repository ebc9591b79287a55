#pragma once

#include <cstddef>
#include <span>

namespace warpglass {

/// Makes malloc keep some freed memory. Otherwise each launch of a program returns its tables to the system,
/// and the next one faults them in again.
void keep_freed_memory();

/// Asks for huge pages, for memory that is about to be written throughout.
void prefer_huge_pages(std::span<std::byte> bytes);

}  // namespace warpglass
