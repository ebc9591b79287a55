#pragma once

#include <chrono>
#include <cstdint>

namespace warpglass::compile {

inline constexpr uint64_t kMaxSourceBytes = 64 << 20;
inline constexpr uint64_t kMaxPtxBytes = 256 << 20;
inline constexpr std::chrono::seconds kToolTimeLimit{600};

}  // namespace warpglass::compile
