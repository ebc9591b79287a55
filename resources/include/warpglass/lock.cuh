// SPDX-License-Identifier: MIT
// Copyright (c) 2026 the Warpglass developers
//
// Locks on several addresses at once, which cannot deadlock or livelock the lanes of a warp:
//
//   warpglass::with_locks(table, {&balances[from], &balances[to]}, [&] {
//     balances[from] -= amount;
//     balances[to] += amount;
//   });
//
// Lock stealing and lock virtualization are from Xu et al., Computing Frontiers 2016. The manual is
// docs/reference/lock-header.md in Warpglass. Everything outside `lock_detail` will stay compatible.
#pragma once

#include <cstddef>
#include <type_traits>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "warpglass/lock.cuh needs sm_70 or later"
#endif

namespace warpglass {

using LockSlot = unsigned long long;

/// A view of `count` slots, at least one, in global memory. They must start as zeros, and are zeros again
/// after each launch. Owners are named by thread index, so launches that overlap cannot share a table.
class LockTable {
 public:
  __host__ __device__ LockTable(LockSlot* slots, std::size_t count) : slots_(slots), count_(count) {}

  __host__ __device__ LockSlot* slots() const { return slots_; }
  __host__ __device__ std::size_t count() const { return count_; }

 private:
  LockSlot* slots_;
  std::size_t count_;
};

namespace lock_detail {

// A held slot is kTag << 56 | key << 32 | owner, which is also how Warpglass's reports read it.
constexpr unsigned kTag = 0xA5;
constexpr unsigned kKeyMask = 0xFFFFFF;
constexpr unsigned kNoSlot = 0xFFFFFFFF;
constexpr unsigned kFirstPauseNs = 32;
constexpr unsigned kLongestPauseNs = 4096;

/// Misuse stops the kernel, where it would otherwise hang or race.
__device__ inline void require(bool condition) {
  if (!condition) __trap();
}

/// With relaxed atomics before it this acquires, and with them after it this releases.
__device__ inline void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

struct Thread {
  unsigned owner;  ///< Its linear index in the grid, plus one.
  unsigned lane;
};

__device__ inline Thread this_thread() {
  const unsigned in_block = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned long long block = (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned long long owner = block * (blockDim.x * blockDim.y * blockDim.z) + in_block + 1;
  require(owner >> 32 == 0);
  return {static_cast<unsigned>(owner), in_block % 32};
}

struct Claim {
  unsigned slot;  ///< kNoSlot if another of the thread's claims covers it.
  unsigned key;
};

__device__ inline Claim claim_on(const volatile void* address, unsigned slot_count) {
  constexpr unsigned long long kGoldenRatio = 0x9E3779B97F4A7C15;
  const auto bits = reinterpret_cast<unsigned long long>(address);
  // Two rounds, so that no stride between addresses crowds a few slots.
  unsigned long long hash = bits * kGoldenRatio;
  hash = (hash ^ hash >> 32) * kGoldenRatio;
  return {__umulhi(static_cast<unsigned>(hash >> 32), slot_count),
          static_cast<unsigned>(bits ^ bits >> 24 ^ bits >> 48) & kKeyMask};
}

/// The slots that one thread needs.
template <std::size_t kMost>
class Claims {
 public:
  template <class Address>
  __device__ Claims(LockTable table, Thread thread, const Address* addresses, unsigned count)
      : slots_(table.slots()), thread_(thread), count_(count) {
    const unsigned slot_count = table.count() < kNoSlot ? static_cast<unsigned>(table.count()) : kNoSlot;
#pragma unroll kUnroll
    for (unsigned i = 0; i < count; ++i) {
      Claim claim = claim_on(addresses[i], slot_count);
#pragma unroll kUnroll
      for (unsigned earlier = 0; earlier < i; ++earlier) {
        if (claims_[earlier].slot == claim.slot) claim.slot = kNoSlot;
      }
      claims_[i] = claim;
    }
  }

  /// Takes slots up to the first that it cannot have, and says whether it got all. It may steal from the
  /// lanes in `prey`, and adds those that it robs to `victims`.
  __device__ bool try_all(unsigned prey, unsigned& victims) {
    taken_ = 0;
#pragma unroll kUnroll
    for (unsigned i = 0; i < count_; ++i) {
      if (claims_[i].slot != kNoSlot && !try_one(claims_[i], prey, victims)) return false;
      taken_ = i + 1;
    }
    return true;
  }

  /// A compare-and-swap leaves a stolen slot to its thief. It also passes the last critical section's
  /// release on to the next owner, which a store by a lane that never entered would not.
  __device__ void release() const {
#pragma unroll kUnroll
    for (unsigned i = 0; i < count_; ++i) {
      if (i < taken_ && claims_[i].slot != kNoSlot)
        atomicCAS(slots_ + claims_[i].slot, word_of(claims_[i]), 0);
    }
  }

  /// By slot, with indices that do not depend on the data.
  __device__ void sort() {
#pragma unroll kUnroll
    for (unsigned end = 1; end < count_; ++end) {
#pragma unroll kUnroll
      for (unsigned i = 0; i < end; ++i) {
        const Claim first = claims_[i];
        const Claim last = claims_[end];
        claims_[i] = first.slot < last.slot ? first : last;
        claims_[end] = first.slot < last.slot ? last : first;
      }
    }
  }

 private:
  /// Unrolled loops keep a short list in registers, and would only bloat the code for a long one.
  static constexpr int kUnroll = kMost <= 4 ? kMost : 1;

  __device__ LockSlot word_of(Claim claim) const {
    return LockSlot{kTag << 24 | claim.key} << 32 | thread_.owner;
  }

  __device__ bool try_one(Claim claim, unsigned prey, unsigned& victims) const {
    LockSlot expected = 0;
    unsigned victim = 0;
    while (true) {
      const LockSlot seen = atomicCAS(slots_ + claim.slot, expected, word_of(claim));
      if (seen == expected) break;
      const auto holder = static_cast<unsigned>(seen);
      // Otherwise the table was not zeroed, or this call is inside another.
      require(seen >> 56 == kTag && holder != thread_.owner);
      const unsigned holders_lane = holder - thread_.owner + thread_.lane;
      victim = holders_lane < 32 ? prey & 1U << holders_lane : 0;
      if (victim == 0) return false;
      expected = seen;
    }
    victims |= victim;
    return true;
  }

  LockSlot* slots_;
  Thread thread_;
  unsigned count_;
  unsigned taken_ = 0;
  Claim claims_[kMost];
};

/// The union of the lanes' masks, at a cost of one vote when all are empty.
__device__ inline unsigned union_over(unsigned lanes, unsigned mask) {
  unsigned all = 0;
  for (unsigned rest = __ballot_sync(lanes, mask != 0); rest != 0; rest &= rest - 1) {
    all |= __shfl_sync(lanes, mask, __ffs(rest) - 1);
  }
  return all;
}

}  // namespace lock_detail

/// Calls `critical_section` once, while holding the locks of the first `count` addresses. Addresses are only
/// names: they are never read, and may repeat. Any of a warp's lanes may call this.
///
/// The critical section must not wait for another thread, so it may contain no barrier, no warp-wide
/// intrinsic and no further call of with_locks.
template <class T, std::size_t kMost, class CriticalSection>
__device__ void with_locks(LockTable table, T* const (&addresses)[kMost], std::size_t count,
                           CriticalSection&& critical_section) {
  using namespace lock_detail;
  static_assert(std::is_void<decltype(critical_section())>::value,
                "the critical section's result would be lost; assign it to a captured variable");
  require(count <= kMost && table.count() != 0);
  const Thread thread = this_thread();
  const unsigned own_lane = 1U << thread.lane;
  const unsigned higher_lanes = ~1U << thread.lane;
  Claims<kMost> claims(table, thread, addresses, static_cast<unsigned>(count));

  // The lanes that happen to be here together go through the rounds together. The warp's other lanes may be
  // in a critical section, so they are treated like another warp's.
  unsigned waiting = __activemask();
  bool in_order = false;
  unsigned pause_ns = kFirstPauseNs;
  // The test is of a vote, so the compiler cannot move the critical section behind the loop, where lock-step
  // lanes would wait for each other with the locks held.
  while ((waiting & own_lane) != 0) {
    unsigned victims = 0;
    const bool took_all = claims.try_all(in_order ? 0 : waiting & higher_lanes, victims);
    __syncwarp(waiting);  // no steal comes after this
    const unsigned robbed = union_over(waiting, victims);
    const bool enters = took_all && (robbed & own_lane) == 0;
    if (!enters) claims.release();
    __syncwarp(waiting);  // so that losers keep no other warp waiting through the critical section
    if (enters) {
      fence();
      critical_section();
      fence();
      claims.release();
    }
    __syncwarp(waiting);  // the next round finds these slots free
    const unsigned left = __ballot_sync(waiting, !enters);

    if (left == waiting) {
      // The lowest lane never loses to these lanes, so others are in the way. When slots are taken in order
      // and none is stolen, each failure is caused by a thread that got further, so some thread enters.
      if (!in_order) claims.sort();
      in_order = true;
      __nanosleep(pause_ns);
      pause_ns = pause_ns < kLongestPauseNs ? 2 * pause_ns : pause_ns;
    } else {
      pause_ns = kFirstPauseNs;
    }
    waiting = left;
  }
}

/// The same for a list in braces, whose pointers may be of different types.
template <std::size_t kCount, class CriticalSection>
__device__ void with_locks(LockTable table, const volatile void* const (&addresses)[kCount],
                           CriticalSection&& critical_section) {
  with_locks(table, addresses, kCount, critical_section);
}

}  // namespace warpglass
