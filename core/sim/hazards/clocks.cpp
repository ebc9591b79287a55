#include "core/sim/hazards/clocks.h"

#include <algorithm>
#include <functional>

namespace warpglass::sim::hazards {
namespace {

constexpr uint64_t kWorkPerSync = 150;
constexpr uint64_t kWorkPerRow = 20;

auto& row_of(auto& rows, uint32_t warp) {
  const auto at = std::ranges::lower_bound(rows, warp, {}, [](const auto& row) { return row.warp; });
  return at != rows.end() && at->warp == warp ? *at : *rows.insert(at, {warp});
}

}  // namespace

void Clocks::clear() {
  warps_.clear();
  objects_.clear();
}

Clocks::Clock Clocks::joined(const Clock& first, const Clock& second) {
  if (first == nullptr || first == second) return second;
  if (second == nullptr) return first;
  budget_.spent += kWorkPerRow * (first->size() + second->size());
  Rows rows = *second;
  bool adds = false;
  for (const Row& more : *first) {
    Row& row = row_of(rows, more.warp);
    adds |= !std::ranges::equal(more.times, row.times, std::less_equal{});
    for (uint32_t lane = 0; lane < kWarpSize; ++lane)
      row.times[lane] = std::max(row.times[lane], more.times[lane]);
  }
  return adds ? std::make_shared<const Rows>(std::move(rows)) : second;
}

/// Adds all that the lanes have done, and all that they know of.
Clocks::Clock Clocks::published(const Sync& sync, uint32_t time, Clock onto) {
  const Rows* last = nullptr;
  for_each_bit(sync.lanes, [&](uint32_t lane) {
    const Clock& known = warps_[sync.warp][lane];
    if (std::exchange(last, known.get()) != known.get()) onto = joined(known, onto);
  });
  Rows rows = onto != nullptr ? *onto : Rows();
  budget_.spent += kWorkPerRow * rows.size();
  Row& own = row_of(rows, sync.warp);
  for_each_bit(sync.lanes, [&](uint32_t lane) { own.times[lane] = time; });
  return std::make_shared<const Rows>(std::move(rows));
}

void Clocks::acquire(const Sync& sync, const Clock& known) {
  Clock before;
  Clock after = known;
  for_each_bit(sync.lanes, [&](uint32_t lane) {
    Clock& own = warps_[sync.warp][lane];
    if (own != before) {
      before = own;
      after = joined(own, known);
    }
    own = after;
  });
}

void Clocks::apply(const Sync& sync, uint32_t time) {
  budget_.spent += kWorkPerSync;
  if (sync.warp >= warps_.size()) warps_.resize(sync.warp + 1);
  switch (sync.kind) {
    case Sync::Kind::meet: {
      const Clock common = published(sync, time, nullptr);
      return for_each_bit(sync.lanes, [&](uint32_t lane) { warps_[sync.warp][lane] = common; });
    }
    case Sync::Kind::release: {
      Clock& object = objects_[sync.object];
      object = published(sync, time, object);
      return;
    }
    case Sync::Kind::acquire:
      if (const auto object = objects_.find(sync.object); object != objects_.end())
        acquire(sync, object->second);
      return;
    case Sync::Kind::forget: objects_.erase(sync.object);
  }
}

bool Clocks::orders(const Mark& earlier, uint32_t thread) const {
  if (earlier.thread == thread) return true;
  const Rows* rows =
      thread / kWarpSize < warps_.size() ? warps_[thread / kWarpSize][thread % kWarpSize].get() : nullptr;
  if (rows == nullptr) return false;
  const auto row = std::ranges::lower_bound(*rows, earlier.warp(), {}, &Row::warp);
  return row != rows->end() && row->warp == earlier.warp() &&
         earlier.time < row->times[earlier.thread % kWarpSize];
}

}  // namespace warpglass::sim::hazards
