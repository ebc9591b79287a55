#include "views/widgets/history.h"

#include <algorithm>
#include <utility>

namespace warpglass::views {

void History::visit(const Entry& entry, bool is_step) {
  constexpr size_t kMaxEntries = 100;
  if (!entries_.empty() && entries_[present_] == entry) return;
  const bool replaces = std::exchange(was_step_, is_step) && is_step;
  entries_.resize(std::min(entries_.size(), present_ + (replaces ? 0 : 1)));
  if (entries_.empty() || entries_.back() != entry) entries_.push_back(entry);
  if (entries_.size() > kMaxEntries) entries_.erase(entries_.begin());
  present_ = entries_.size() - 1;
}

History::Entry History::go(int direction) {
  was_step_ = false;
  present_ += direction;
  return entries_[present_];
}

void History::carry(const std::function<std::optional<Selection>(const Selection&)>& translate,
                    const Entry& present) {
  std::vector<Entry> kept;
  const auto keep = [&](const Entry& entry) {
    if (kept.empty() || kept.back() != entry) kept.push_back(entry);
  };
  const auto keep_between = [&](size_t from, size_t to) {
    for (size_t i = from; i < to; ++i) {
      if (const auto selection = translate(entries_[i].selection)) keep({*selection, entries_[i].view});
    }
  };
  keep_between(0, present_);
  keep(present);
  const size_t index = kept.size() - 1;
  keep_between(present_ + 1, entries_.size());
  entries_ = std::move(kept);
  present_ = index;
}

}  // namespace warpglass::views
