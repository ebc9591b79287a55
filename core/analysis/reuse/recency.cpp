#include "core/analysis/reuse/recency.h"

#include <algorithm>
#include <utility>

#include "core/base/errors.h"

namespace warpglass::analysis {

void Recency::restart(uint32_t live, uint64_t spare) {
  constexpr uint64_t kMinSpare = 8192;
  constexpr uint64_t kMaxStamps = uint64_t{1} << 30;
  if (live > kMaxStamps / 2) throw InputError("the launches touch more than 64 GiB, which is the limit");
  next_ = live_ = live;
  const size_t pages =
      (std::min(kMaxStamps, live + std::max(spare, kMinSpare)) + kPageStamps - 1) / kPageStamps;
  holes_.assign(pages * kFanOut * kFanOut, 0);
  by_word_.assign(holes_.size(), 0);
  by_run_.assign(pages * kFanOut, 0);
  page_end_ = (live / kPageStamps + 1) * kPageStamps;
  latest_holes_ = 0;
  size_t size = 0;
  levels_ = 0;
  for (size_t nodes = pages; nodes > 1; size += nodes * kFanOut) {
    level_starts_[levels_++] = size;
    nodes = (nodes + kFanOut - 1) / kFanOut;
  }
  by_page_.assign(size, 0);
}

bool Recency::turn_page() {
  if (page_end_ == holes_.size() * 64) return false;
  count_holes(page_end_ / kPageStamps - 1, std::exchange(latest_holes_, 0));
  page_end_ += kPageStamps;
  return true;
}

}  // namespace warpglass::analysis
