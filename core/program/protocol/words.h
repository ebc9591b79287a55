#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace warpglass::program {

/// Calls `visit(offset, word)` for each aligned 8 bytes.
template <typename Visit>
void for_each_word(std::span<const std::byte> bytes, const Visit& visit) {
  for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    visit(at, word);
  }
}

}  // namespace warpglass::program
