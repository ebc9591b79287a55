#pragma once

#include <chrono>
#include <cstdint>

namespace warpglass::compile {

inline constexpr uint64_t kMostSourceBytes = 64 << 20;
inline constexpr uint64_t kMostPtxBytes = 256 << 20;
inline constexpr std::chrono::seconds kToolTimeLimit{600};

}  // namespace warpglass::compile
