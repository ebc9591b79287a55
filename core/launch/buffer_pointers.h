#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/launch/workload.h"

namespace warpglass::launch {

/// Where saved buffers lay in the program that they came from.
class OldAddresses {
 public:
  /// Throws InputError if the range overlaps another.
  void add(uint64_t address, uint64_t bytes, size_t buffer);

  /// Where a pointer into one of them, or just past its end, points now.
  std::optional<uint64_t> moved(uint64_t pointer) const;
  bool empty() const { return ranges_.empty(); }

 private:
  struct Range {
    uint64_t bytes = 0;
    size_t buffer = 0;
  };
  std::map<uint64_t, Range> ranges_;
};

/// Has each buffer that holds pointers list them, for which it is read once, and correct them when it is
/// filled. Throws InputError.
void move_pointers(std::vector<Buffer>& buffers, OldAddresses addresses);

}  // namespace warpglass::launch
