#pragma once

#include <cstdint>
#include <string>

#include "core/report/critical_path.h"
#include "core/report/report.h"

// Locks, threads and hangs in words, the same in the window and on the command line.
namespace warpglass::report {

/// Where a thread is in its launch.
struct ThreadPosition {
  uint64_t block = 0;
  uint64_t warp = 0;  ///< In its block.
  uint64_t lane = 0;
};

ThreadPosition position_of_thread(const Kernel& kernel, uint64_t thread);

std::string thread_name(const Kernel& kernel, uint64_t thread);     ///< "Thread 69 (block 1, warp 0, lane 5)"
std::string word_name(const std::string& buffer, uint64_t offset);  ///< "locks+4"
std::string lock_name(const Lock& lock);                            ///< "locks+4", or "flag+0 in block 3"
std::string lock_kind(const Lock& lock);                            ///< "CAS", "ticket", "exchange, by block"

std::string signal_name(const Signal& signal);  ///< "barrier arrived, line 12"
std::string stretch_name(const Kernel& kernel, const CriticalPath::Stretch& stretch);

/// "locks+0 takes 81% of the run, locks+4 3%"; empty if no lock is on the path.
std::string lock_shares_text(const Kernel& kernel, const CriticalPath& path);

/// One link of a wait-for chain, without its source location.
std::string wait_text(const Kernel& kernel, const Wait& wait);

/// "2 locks, 256 acquisitions, 9,120 failed attempts", over all of the kernel's lock tables.
std::string locks_text(const Kernel& kernel);

}  // namespace warpglass::report
