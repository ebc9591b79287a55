#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/base/dim3.h"
#include "core/sim/events/launch_info.h"

namespace warpglass::analysis {

/// A buffer, or one of LaunchInfo::shared_arrays.
struct ArrayId {
  events::Space space = events::Space::global;
  uint32_t index = 0;

  auto operator<=>(const ArrayId&) const = default;
};

/// How block 0 walks through each array, which shows the length of its rows.
class FirstBlock {
 public:
  /// The launch must outlive it.
  explicit FirstBlock(const events::LaunchInfo& launch) : launch_(&launch) {}

  /// To be given the batches of one SM at a time.
  void add(const events::SmBatch& batch);

  /// In bytes; nothing if the accesses suggest no rows.
  std::optional<uint64_t> pitch_of(ArrayId array, const Dim3& block) const;

  /// The accesses to each byte of shared memory at which one starts. Empty if there were too many to count.
  std::span<const uint64_t> shared_accesses() const;

  /// The narrowest element that an instruction accessed in a shared array; 0 for none.
  uint32_t element_bytes_of(ArrayId array) const;

 private:
  struct Walk {
    uint64_t requests = 0;
    uint32_t element_bytes = 0;
    std::vector<std::pair<int64_t, int64_t>> touched;  ///< Ranges of bytes.
    /// By instruction: each thread's offset at its first execution, or -1.
    std::map<uint32_t, std::vector<int64_t>> first_offsets;
  };

  void add(const events::Request& request);
  void count_shared(const events::Request& request);

  const events::LaunchInfo* launch_;
  std::map<ArrayId, Walk> walks_;
  std::vector<uint64_t> shared_accesses_;
  uint64_t shared_requests_ = 0;
};

}  // namespace warpglass::analysis
