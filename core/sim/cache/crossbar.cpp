#include "core/sim/cache/crossbar.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/sim/events/prefetch.h"

namespace warpglass::cache {

void Crossbar::send(std::span<Transfer> transfers) {
  if (transfers.empty()) return;
  outboxes_.push_back({transfers, transfers.front().who.time});
  first_time_ = std::min(first_time_, outboxes_.back().first_time);
}

void Crossbar::count_due(events::Cycle end) {
  constexpr size_t kOutboxesAhead = 3;
  constexpr size_t kLikelyDue = 16;
  for (size_t index = 0; index < outboxes_.size(); ++index) {
    if (index + kOutboxesAhead < outboxes_.size()) {
      const Outbox& coming = outboxes_[index + kOutboxesAhead];
      const size_t count = coming.first_time < end ? std::min(coming.transfers.size(), kLikelyDue) : 0;
      for (const Transfer& transfer : coming.transfers.first(count)) events::fetch_to_write(&transfer);
    }
    Outbox& outbox = outboxes_[index];
    const std::span<const Transfer> transfers = outbox.transfers;
    size_t due = 0;
    for (; outbox.first_time < end; ++due) {
      ++starts_[outbox.first_time - first_time_ + 1];
      outbox.first_time = due + 1 < transfers.size() ? transfers[due + 1].who.time : kNever;
    }
    outbox.due = due;
  }
}

// A counting sort, over so few cycles that the transfers stay in the host's cache until they are served.
std::span<Transfer* const> Crossbar::take(events::Cycle before) {
  constexpr events::Cycle kMaxCycles = 256;
  if (first_time_ >= before) return {};
  const events::Cycle end = std::min(before, first_time_ + kMaxCycles);
  starts_.assign(end - first_time_ + 1, 0);
  count_due(end);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  taken_.resize(starts_.back());
  const events::Cycle start = std::exchange(first_time_, kNever);
  for (Outbox& outbox : outboxes_) {
    for (Transfer& transfer : outbox.transfers.first(outbox.due))
      taken_[starts_[transfer.who.time - start]++] = &transfer;
    outbox.transfers = outbox.transfers.subspan(outbox.due);
    first_time_ = std::min(first_time_, outbox.first_time);
  }
  std::erase_if(outboxes_, [](const Outbox& outbox) { return outbox.transfers.empty(); });
  return taken_;
}

}  // namespace warpglass::cache
