#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/report/call_stack.h"
#include "core/report/kinds.h"

// The parts of a report about locks, atomics and hangs. Times are model cycles from the launch's start, and
// a thread is its linear index in the grid.
namespace warpglass::report {

/// One thread's wait for a lock, from its first attempt, and its hold on it.
struct LockSpan {
  uint64_t thread = 0;
  uint64_t requested = 0;
  uint64_t acquired = 0;
  uint64_t released = 0;  ///< The launch's end, if it never let go.
  uint64_t failed_attempts = 0;
  uint32_t line = 0;           ///< In the lock's file, where it was acquired.
  std::optional<bool> stolen;  ///< True if another lane took the lock from it.
};

/// A thread that still waited when the launch stopped.
struct LockWaiter {
  uint64_t thread = 0;
  uint64_t requested = 0;
  uint64_t failed_attempts = 0;
};

/// Failed attempts, by where the lock's holder was.
struct Contenders {
  uint64_t same_warp = 0;
  uint64_t same_block = 0;
  uint64_t other_block = 0;
};

struct Lock {
  std::string buffer;             ///< Or the shared array.
  uint64_t offset = 0;            ///< In bytes. A ticket lock's is the word that says whose turn it is.
  std::optional<uint64_t> block;  ///< For a lock in shared memory.
  LockKind kind = LockKind::other;
  LockOwner owner = LockOwner::thread;
  std::string file;  ///< Where it was first acquired.
  uint32_t line = 0;

  uint64_t acquisitions = 0;
  uint64_t failed_attempts = 0;
  uint64_t steals = 0;
  uint64_t wait_cycles = 0;  ///< Summed over acquisitions.
  uint64_t longest_wait = 0;
  uint64_t hold_cycles = 0;
  uint64_t longest_hold = 0;
  double mean_queue = 0;  ///< The threads that an acquisition left waiting.
  uint64_t longest_queue = 0;
  Contenders contenders;

  std::vector<LockSpan> spans;      ///< By `acquired`. They overlap only in a counting semaphore.
  uint64_t spans_cut = 0;           ///< The latest ones, left out.
  std::vector<LockWaiter> waiters;  ///< Only in a launch that hung.
  uint64_t waiters_cut = 0;
  std::optional<CallStack> call_stack;
  std::optional<uint32_t> bit;  ///< Of its word, for a lock of that kind.
};

/// One thread's spin on a word that is no lock, from its first poll to its last.
struct SignalSpan {
  uint64_t thread = 0;
  uint64_t offset = 0;  ///< Of the word, in bytes.
  uint64_t requested = 0;
  uint64_t ended = 0;  ///< The launch's end, if it never did.
  uint64_t failed_polls = 0;
  std::optional<uint64_t> ended_by;  ///< The thread whose write ended it,
  std::optional<uint64_t> written;   ///< and when that was.
};

/// The waits at one place in the code, at a hand-made barrier or for a flag.
struct Signal {
  std::string buffer;  ///< Or the shared array.
  SignalKind kind = SignalKind::flag;
  std::string file;
  uint32_t line = 0;
  uint64_t waits = 0;
  uint64_t failed_polls = 0;
  uint64_t wait_cycles = 0;
  uint64_t longest_wait = 0;
  std::optional<Frame> written_at;  ///< The write that ended the first of them.
  std::vector<SignalSpan> spans;    ///< By `ended`.
  uint64_t spans_cut = 0;
  std::optional<CallStack> call_stack;
};

/// All the locks of one buffer, those left out of Kernel::locks too.
struct LockTable {
  std::string buffer;
  uint64_t bytes = 0;
  uint64_t locks = 0;
  uint64_t acquisitions = 0;
  uint64_t failed_attempts = 0;
  uint64_t steals = 0;
  /// For a table of warpglass/lock.cuh: attempts that met a holder of the same address, and of another.
  std::optional<uint64_t> true_conflicts;
  std::optional<uint64_t> false_conflicts;
};

/// A word that is not a lock, and that atomics update often. Shared words are summed over blocks.
struct HotAddress {
  std::string buffer;
  uint64_t offset = 0;
  uint64_t updates = 0;  ///< A lower bound where Kernel::hot_addresses_cut is set.
  std::string file;
  uint32_t line = 0;
};

/// One link of a hang's wait-for chain: a thread, what keeps it, and who could let it go.
struct Wait {
  uint64_t thread = 0;
  uint64_t others = 0;  ///< Further threads that wait at the same line for the same thing.
  WaitState state = WaitState::spinning;
  std::string file;
  uint32_t line = 0;
  std::string waits_for;           ///< In words: "the lock locks+4", "the rest of its warp".
  std::optional<uint64_t> holder;  ///< The thread that holds that lock; a later link describes it.
  std::optional<CallStack> call_stack;
};

struct Hang {
  HangCause cause{};
  std::string message;
  std::string advice;  ///< What to change.
  std::vector<uint32_t> lines;
  uint64_t seed = 0;
  std::vector<Wait> waits;
};

}  // namespace warpglass::report
