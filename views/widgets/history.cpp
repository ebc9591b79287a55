#include "views/widgets/history.h"

#include <algorithm>
#include <utility>

namespace warpglass::views {

void History::visit(const Place& place, bool is_step) {
  constexpr size_t kMostPlaces = 100;
  if (!places_.empty() && places_[present_] == place) return;
  const bool replaces = std::exchange(was_step_, is_step) && is_step;
  places_.resize(std::min(places_.size(), present_ + (replaces ? 0 : 1)));
  if (places_.empty() || places_.back() != place) places_.push_back(place);
  if (places_.size() > kMostPlaces) places_.erase(places_.begin());
  present_ = places_.size() - 1;
}

History::Place History::go(int direction) {
  was_step_ = false;
  present_ += direction;
  return places_[present_];
}

void History::carry(const std::function<std::optional<Selection>(const Selection&)>& translate,
                    const Place& present) {
  std::vector<Place> kept;
  const auto keep = [&](const Place& place) {
    if (kept.empty() || kept.back() != place) kept.push_back(place);
  };
  const auto keep_between = [&](size_t from, size_t to) {
    for (size_t i = from; i < to; ++i) {
      if (const auto selection = translate(places_[i].selection)) keep({*selection, places_[i].tab});
    }
  };
  keep_between(0, present_);
  keep(present);
  const size_t index = kept.size() - 1;
  keep_between(present_ + 1, places_.size());
  places_ = std::move(kept);
  present_ = index;
}

}  // namespace warpglass::views
