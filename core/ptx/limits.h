#pragma once

#include <cstdint>

namespace warpglass::ptx {

/// The maximum depth of scopes, and of brackets in an operand, a constant expression or an initialiser.
inline constexpr uint32_t kMaxNesting = 128;
inline constexpr uint64_t kMaxVariableBytes = uint64_t{1} << 40;
/// The maximum size of one parameter. CUDA allows a kernel 32,764 bytes in all.
inline constexpr uint64_t kMaxParameterBytes = uint64_t{1} << 16;
inline constexpr uint32_t kMaxParameters = 1U << 14;
inline constexpr uint32_t kMaxAlignment = 1U << 23;
/// The maximum total size of a module's initialisers, with the gaps inside them.
inline constexpr uint64_t kMaxInitialBytes = uint64_t{256} << 20;
/// The maximum number of labels in all the .branchtargets lists that one function's instructions name.
inline constexpr uint64_t kMaxBranchTargets = uint64_t{1} << 16;

}  // namespace warpglass::ptx
